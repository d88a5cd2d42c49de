"""Soum-Fontez et al. (2021): a classifier over 137 features of each part in each bar."""

from melodicity.methods.soum_fontez.model import build

__all__ = ["build"]
