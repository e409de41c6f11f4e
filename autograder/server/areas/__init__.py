"""The server's routes. Each module here has an `area`, which the application finds by itself."""
