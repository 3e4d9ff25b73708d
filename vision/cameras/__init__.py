"""Cameras of every kind behind one interface, and the feed that reads one without holding up the frame loop."""
