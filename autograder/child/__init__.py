"""The code that runs beside a student's. Of the rest, it imports only the wire format."""
