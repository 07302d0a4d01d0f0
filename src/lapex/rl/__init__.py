"""Model-based active exploration (thesis chapter 4)."""
