"""One HTML page on which to see and hear an analysis.

`page` joins the `markup`, the score from `engraving`, the tables from `data` and the scripts in `assets`,
which draw the piano roll, mark the textures and play the music. The app shows the same parts.
"""

from melodicity.outputs.report.page import check_target, report, report_bytes

__all__ = ["check_target", "report", "report_bytes"]
