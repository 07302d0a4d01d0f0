"""What every layer may use: errors, settings, the registry of names, and small helpers."""
