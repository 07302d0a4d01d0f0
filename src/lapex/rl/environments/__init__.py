"""The environments and tasks of chapter 4, on Gymnasium. Nothing here imports torch."""
