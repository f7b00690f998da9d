"""Draws a deck with python-pptx. It never reads a workbook."""
