"""Methods that fit a simple distribution over the weights to the posterior."""
