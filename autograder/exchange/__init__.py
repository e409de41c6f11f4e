"""Move assignments between this grader and others: nbgrader, Otter and Gradescope."""
