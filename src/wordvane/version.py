"""The release, apart from the top-level package so that any layer may import it."""

__version__ = "0.1.0"
