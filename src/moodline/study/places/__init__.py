"""Where posts are from, by the locations that their authors typed."""

from moodline.study.places.tables import WRITTEN, coded, coverage, locate, places

__all__ = ["WRITTEN", "coded", "coverage", "locate", "places"]
