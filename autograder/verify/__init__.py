"""`verify`: test the tests. Right answers must pass, and known wrong ones must fail."""

DEFAULT_SEEDS = 3
