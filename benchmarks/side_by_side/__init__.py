"""The parts of peers.py: one set of checks and one class, put to four graders."""
