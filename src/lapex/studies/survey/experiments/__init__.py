"""One module per experiment. Its `run` takes a `ExperimentSetup`, and returns arrays for its figure."""
