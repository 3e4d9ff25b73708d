"""Stored matches: their format and its migrations, statistics and exports."""
