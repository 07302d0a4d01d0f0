"""The ways of choosing real actions while exploring: the thesis's, and its baselines."""
