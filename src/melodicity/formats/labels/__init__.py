"""The label format: a CSV file of file, part and role, with optional bars or single notes."""

from melodicity.formats.labels.reading import Labels, read_labels
from melodicity.formats.labels.writing import label_bytes

__all__ = ["Labels", "label_bytes", "read_labels"]
