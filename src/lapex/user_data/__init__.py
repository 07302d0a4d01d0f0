"""Turns users' files, data frames and arrays into numbers."""
