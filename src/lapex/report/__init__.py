"""Turns runs into tables, figures, verdicts and pages. It knows no study by its name."""
