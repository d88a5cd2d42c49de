"""The network that finds beats."""
