"""One module for each kind of download. Each reads names and metadata, never a student's files."""
