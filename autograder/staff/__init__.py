"""What staff do with a course, whether they ask from the terminal or from a browser."""
