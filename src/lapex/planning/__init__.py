"""What the Snakefile needs to lay out the DAG. Never imports torch."""
