"""A simulated camera's pictures of them."""
