"""The tables, verdicts and reports of the studies of a user's own table or environment."""
