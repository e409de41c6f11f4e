"""The processes that grade, and the pool that shares tasks out among them."""
