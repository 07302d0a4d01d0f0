"""Intervals, verdicts and the writers of tables, figures and pages, shared by all studies."""
