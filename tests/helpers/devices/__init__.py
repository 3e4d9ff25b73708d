"""Stand-ins for cameras and the pad board."""
