"""One file per method, behind the interface in `base`."""
