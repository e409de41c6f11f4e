"""A whole notebook in one child: its cells run in order, with tests between them."""
