"""Markov chains whose stationary distribution is the posterior."""
