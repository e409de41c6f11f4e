"""Small inline SVG, drawn from numbers. `autograder.authoring.sketch` is the way in."""
