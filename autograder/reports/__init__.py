"""Everything that people read about results: scorecards, the class report and `check`'s output."""
