"""The regression data of chapter 3."""
