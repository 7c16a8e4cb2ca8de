"""Where posts are from, by the locations that their authors typed."""

from moodline.study.places.tables import coverage, locate, places

__all__ = ["coverage", "locate", "places"]
