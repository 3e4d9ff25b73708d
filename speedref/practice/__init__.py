"""The projected game: one person with real cards, against the computer with projected ones."""
