"""The `lapex` command, its console, and all that joins the studies to Snakemake."""
