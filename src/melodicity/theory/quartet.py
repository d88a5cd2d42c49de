from melodicity.score.naming import VOICES, short_names

__all__ = ["VOICES", "short_names"]
