"""The trusted side of the boundary: starting children, and talking to them."""
