"""Divide a corpus into training, validation and test posts. Copies of a post stay together."""

import logging
from dataclasses import dataclass

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.training.corpus import Corpus
from moodline.training.settings import Settings

log = logging.getLogger(__name__)

MIN_A_CLASS = 3
_SPLIT = pl.col("split")


@dataclass(frozen=True)
class Partition:
    train: pl.DataFrame
    val: pl.DataFrame
    test: pl.DataFrame


@dataclass(frozen=True)
class Splits:
    main: Partition
    folds: list[Partition]
    """Made of the posts outside the main test set."""
    left_out: dict[str, int]
    how: str

    @property
    def sizes(self) -> dict[str, int]:
        return {name: part.height for name, part in vars(self.main).items()}


def split(corpus: Corpus, settings: Settings) -> Splits:
    by_time, left_out = settings.split_by == "time", dict(corpus.left_out)
    posts = corpus.posts.sort("group", "text", "y", "split", "time", "id")
    if by_time:
        if not posts["time"].count():
            raise MoodlineError("No post has a time to split by. See --time-column.")
        dated = posts.filter(pl.col("time").is_not_null() | _SPLIT.eq_missing("test"))
        left_out["no time"], posts = posts.height - dated.height, dated

    # Of a post that the file puts on two sides, the held-out copies stay.
    side = _SPLIT.replace_strict({"test": 2, "val": 1}, default=0)
    apart = posts.filter(side == side.max().over("group"))
    left_out["copy of a held-out post"], posts = posts.height - apart.height, apart
    _check_classes(posts.filter(side == 0), corpus.classes, max(MIN_A_CLASS, settings.folds or 0))
    posts = posts.with_columns(_SPLIT.fill_null("train"), place=_places(posts, settings))

    given = set(posts["split"])
    if "test" not in given and not settings.folds:
        posts = _hold_out(posts, "test", settings.test_share, by_time)
    if "val" not in given:
        posts = _hold_out(posts, "val", settings.val_share, by_time)
    main = _partition(posts, corpus.classes)

    folds = []
    if settings.folds:
        rest = posts.filter(_SPLIT != "test").with_columns(split=pl.lit("train"))
        fold = pl.col("place").rank("dense").over(_stratum(rest)) % settings.folds
        for number in range(settings.folds):
            marked = rest.with_columns(
                split=pl.when(fold == number).then(pl.lit("test")).otherwise(_SPLIT)
            )
            folds.append(_partition(_hold_out(marked, "val", settings.val_share), corpus.classes))
    how = "given" if "test" in given else "folds" if folds else settings.split_by
    splits = Splits(main, folds, {key: count for key, count in left_out.items() if count}, how)
    log.info("Posts: %s.", ", ".join(f"{name} {size:,}" for name, size in splits.sizes.items()))
    if splits.left_out:
        log.info("Left out: %s.", ", ".join(f"{key} {n:,}" for key, n in splits.left_out.items()))
    return splits


def _places(posts: pl.DataFrame, settings: Settings) -> pl.Series:
    """Each group's place in the queue to be held out: seeded, or the latest first."""
    if settings.split_by == "time":
        return posts.select(-pl.col("time").min().over("group").dt.epoch()).to_series()
    groups = posts["group"].rank("dense").to_numpy()
    return pl.Series(np.random.default_rng(settings.seed).permutation(groups.max())[groups - 1])


def _stratum(posts: pl.DataFrame) -> pl.Expr:
    """Copies with different labels count towards the rarest of them."""
    rarity = pl.len().over("y") * (posts["y"].n_unique() + 1) + pl.col("y")
    return pl.lit(posts.select("group", rarity=rarity).select(pl.min("rarity").over("group"))[:, 0])


def _hold_out(posts: pl.DataFrame, name: str, share: float, by_time: bool = False) -> pl.DataFrame:
    """Give the first places of each class, or of all, to a new split. The last one always stays."""
    free = posts.filter(_SPLIT == "train")
    groups = free.group_by("place", stratum=pl.lit(0) if by_time else _stratum(free)).len()
    size, earlier = pl.col("len"), pl.col("len").cum_sum() - pl.col("len")
    wanted = (earlier < share * size.sum()) & (pl.col("place") < pl.max("place"))
    taken = groups.sort("place").filter(wanted.over("stratum"))["place"].implode()
    chosen = (_SPLIT == "train") & pl.col("place").is_in(taken)
    return posts.with_columns(split=pl.when(chosen).then(pl.lit(name)).otherwise(_SPLIT))


def _check_classes(posts: pl.DataFrame, classes: tuple[str, ...], least: int) -> None:
    found = dict(posts.group_by("label").agg(pl.col("group").n_unique()).iter_rows())
    if few := [
        f"{name[:30]!r} has {found.get(name, 0)}" for name in classes if found.get(name, 0) < least
    ]:
        raise MoodlineError(
            f"Too few posts to train on: {', '.join(few[:6])}. Each class needs at least {least} "
            "different ones, and hundreds to learn well. Test posts do not count. "
            "Label more, or see --label-map."
        )


def _partition(posts: pl.DataFrame, classes: tuple[str, ...]) -> Partition:
    parts = Partition(*(posts.filter(name == _SPLIT) for name in ("train", "val", "test")))
    if missing := [name for name in classes if name not in parts.train["label"]]:
        raise MoodlineError(f"The split leaves no {missing[0][:30]!r} post to train on.")
    if parts.val.is_empty():
        raise MoodlineError(
            "The split leaves no post to validate on. There are too few that differ."
        )
    return parts
