"""The Python API: fit a method or take a trained module, then predict, save and load."""
