"""A whole game with every card known: dealing, stalls and flips."""
