"""One module per figure. Each has a `draw(runs)` that returns it."""
