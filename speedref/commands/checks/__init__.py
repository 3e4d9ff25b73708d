"""The checks of `speedref doctor`."""
