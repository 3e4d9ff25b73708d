"""A camera referee for the card game Speed.

The public interface is the `speedref` command and the names in `__all__`. Everything else may change.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
