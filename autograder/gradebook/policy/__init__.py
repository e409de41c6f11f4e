"""The course's policy, as pure functions from results and staff decisions to marks."""
