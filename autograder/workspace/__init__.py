"""A student's workspace: its weeks, their working copies, and the files that hold answers."""
