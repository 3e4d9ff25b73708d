"""`make soak`: a long evening of mishaps, on a fast clock."""
