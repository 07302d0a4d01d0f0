"""The deep ensemble's variants."""
