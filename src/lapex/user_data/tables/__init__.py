"""Reads tables as people save them: file → grid of cells → header and body → typed columns."""
