"""Reads tables as people save them: file → rows of text → header and body → typed columns."""
