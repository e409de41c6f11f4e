"""Read an Otter assignment: its master notebook, its autograder zip, or its test files."""
