"""What the commands do, each from its inputs to its outputs."""
