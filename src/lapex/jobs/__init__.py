"""What the workflow's jobs do: read their inputs, compute, and write per-run files."""
