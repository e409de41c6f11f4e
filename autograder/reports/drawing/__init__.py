"""Small inline SVG, drawn from numbers. `autograder.sketch` is the way in."""
