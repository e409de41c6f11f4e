"""Notice, while an answer runs, that it breaks a rule of its exercise."""
