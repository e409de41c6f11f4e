"""Say what an answer's wrong results have in common, with no list of known mistakes."""
