"""Tables, figures and the report, from per-run files alone. Never imports torch."""
