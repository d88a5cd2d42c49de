"""The public name of the forest of Soum-Fontez et al. (2021)."""

from melodicity.methods.soum_fontez.fitting import fit_forest

__all__ = ["fit_forest"]
