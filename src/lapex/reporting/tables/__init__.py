"""One module per table: its `TITLE`, its `CAPTION`, and two functions.

`summarise` turns per-seed scores into the long form, and `panels` says how to lay that out.
"""
