"""The uncertainty methods, one per file. All implement the interface in `base`."""
