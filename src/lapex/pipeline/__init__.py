"""Plans jobs, runs them and records how their results were made. It knows no study."""
