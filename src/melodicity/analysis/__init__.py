"""One answer for notes, bars and parts, and the user's corrections to it."""

from melodicity.analysis.analysis import Analysis
from melodicity.analysis.corrections import Correction
from melodicity.analysis.run import analyze

__all__ = ["Analysis", "Correction", "analyze"]
