"""The `explore` target, which compares the explorers in a user's environment."""
