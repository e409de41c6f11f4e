"""Running pytest suites against an answer, on the trusted side of the boundary."""
