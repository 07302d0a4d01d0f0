"""The regression data of chapter 3, users' tables, and the ways of splitting them."""
