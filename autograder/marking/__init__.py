"""Mark one submission: run the suite's tests on it, and explain each lost point."""
