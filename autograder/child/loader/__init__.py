"""Find a student's code among their files, and load what an exercise needs of it."""
