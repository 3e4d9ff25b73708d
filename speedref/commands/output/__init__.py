"""What `judge` and `read` print and draw."""
