"""Who gets in: this is a camera in somebody's home."""
