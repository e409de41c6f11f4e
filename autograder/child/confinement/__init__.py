"""What holds a child in."""
