"""The Laplace approximation of a user's own `torch.nn.Module`."""
