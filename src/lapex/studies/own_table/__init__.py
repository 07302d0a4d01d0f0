"""The `compare` target, which compares the methods on a user's table."""
