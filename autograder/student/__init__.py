"""What a student runs: `check`, in a terminal or a notebook, and `submit`."""
