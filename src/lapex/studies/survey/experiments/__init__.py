"""One module per experiment. Its `run` takes a `Bench`, and returns arrays for its figure."""
