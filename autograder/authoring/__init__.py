"""What a week's author writes tests with: decorators, comparison by value, and pictures."""
