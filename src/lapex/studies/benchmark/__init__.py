"""The `benchmark` target, which measures speed."""
