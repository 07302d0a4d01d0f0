"""Checks that the GPU works before a long run starts."""
