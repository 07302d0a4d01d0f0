"""Checks of a GPU: a quick one before any job uses it, and the thorough `check_gpu` target."""
