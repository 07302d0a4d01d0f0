"""One module for each of the survey's experiments.

Its `run` takes an `ExperimentSetup`, and returns the arrays that its figure draws.
"""
