"""What was handed in, what running it gave and what staff decided. Marks derive from these."""
