"""Reads the files of scheduling programs into the rows of our tables."""
