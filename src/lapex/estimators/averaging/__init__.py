"""Methods that average the weights visited while training at a constant learning rate."""
