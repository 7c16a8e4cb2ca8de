"""The words of each class."""

from moodline.report import cloud
from moodline.report.sections.section import Section


class Words(Section):
    cloud_size = (cloud.WIDTH, cloud.HEIGHT)

    def left_out(self) -> list[str]:
        kinds = self.material.distinct("words", "kind")
        return [self.say(f"words.missing.{k}") for k in ("word", "hashtag") if k not in kinds]

    def cloud(self, label: str) -> list[cloud.Word]:
        rows = self.material.rows("keywords", kind="word", label=label)
        return cloud.lay_out([(row["term"], row["posts"]) for row in rows])
