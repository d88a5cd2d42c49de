"""The default method: a network gives each note its chances, and one line is decoded from them."""

from melodicity.methods.default.method import build

__all__ = ["build"]
