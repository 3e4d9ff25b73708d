"""Measures accuracy and cost. These tools run from a checkout, and are not in the wheel."""
