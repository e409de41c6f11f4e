"""A week's suites under plain `pytest`, so that editors and `--pdb` work as usual."""
