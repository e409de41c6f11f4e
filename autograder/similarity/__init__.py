"""Find submissions that share uncommon code. Student source is only ever split into tokens."""
