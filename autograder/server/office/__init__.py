"""What lies behind the staff's pages. Their routes are in `areas`."""
