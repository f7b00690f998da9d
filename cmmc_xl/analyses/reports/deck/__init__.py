"""What a deck for a board says. Its words, figures and charts are those of the sheets."""
