"""Take a week to nbgrader, Otter or Gradescope. See docs/exporting.md."""
