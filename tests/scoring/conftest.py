import pytest

from moodline.scoring import scorer, spool
from moodline.sources import raw


def cut_small(patch, rows, size=2**20, part=1, batch=2):
    """Make chunks, parts and batches so small that a few posts fill several."""
    patch.setattr(raw, "CHUNK_ROWS", rows)
    patch.setattr(raw, "CHUNK_BYTES", size)
    patch.setattr(spool, "PART_BYTES", part)
    patch.setattr(scorer, "CHUNK", batch)


@pytest.fixture
def small(monkeypatch):
    cut_small(monkeypatch, rows=3)
