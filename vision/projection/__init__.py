"""Where the projector's picture falls in the camera's, and keeping the one out of the other."""
