"""One folder for each study. Its `study.py` declares it, and no study imports another."""
