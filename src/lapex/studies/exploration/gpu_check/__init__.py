"""The `check_gpu` target, which tries every kind of GPU job for a few steps."""
