"""`import`: make a week of an nbgrader or Otter assignment."""
