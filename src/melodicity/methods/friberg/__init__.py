"""Friberg and Ahlbäck (2009): a regression over twelve features of each part."""

from melodicity.methods.friberg.model import build

__all__ = ["build"]
