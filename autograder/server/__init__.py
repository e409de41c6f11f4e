"""The course server: the web's thin layer over `staff/service.py`, as `cli/` is the terminal's."""
