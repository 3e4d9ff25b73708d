"""Simulated people, and where their hands and cards are."""
