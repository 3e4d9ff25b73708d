"""Alembic's scripts, which bring any older log up to `tables.py`."""
