"""Speed measurements, each a ratio of two timings from the same process."""
