"""Intervals, verdicts, and the writers of tables, figures and pages. It knows no study."""
