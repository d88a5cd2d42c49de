"""How well a method does on labelled scores: metrics, splits and baselines."""
