"""Decks, hands and table tops, drawn by code."""
