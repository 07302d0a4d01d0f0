"""The thesis's empirical claims, the test of each, and their verdicts."""
