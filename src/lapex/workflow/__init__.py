"""Joins the studies into one workflow and one report."""
