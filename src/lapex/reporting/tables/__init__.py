"""One module per table. Each has a `build(results)` that returns it."""
