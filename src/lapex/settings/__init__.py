"""Typed, frozen settings, and the loading of the YAML files that fill them."""
