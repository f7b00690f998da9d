"""What an option does to experts' views, which would otherwise stand in for all that it sets."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cmmc_xl.analyses.core.experts.mixing import Pooled
from cmmc_xl.analyses.core.experts.topics import Topic, TopicKey
from cmmc_xl.analyses.core.ranges.schema import CHANCE
from cmmc_xl.analyses.program.tasks.schema import SCHEDULE
from cmmc_xl.analyses.reports.decisions.values import plain_number
from cmmc_xl.cells.values import Cell


class ViewChange(NamedTuple):
    topic: TopicKey
    factor: float | None = 1.0
    """On each expert's range. With None, the row's own range takes their place."""
    keeps_chance: bool = True


def view_change(topic: Topic, header: str, old: Cell, new: Cell) -> ViewChange | None:
    """A new value scales the experts' ranges, and a new end or chance replaces theirs."""
    if header == CHANCE.header:
        return ViewChange(topic.key, keeps_chance=False)
    if header == topic.columns.likely.header:
        if topic.records.spec is SCHEDULE and new is not None:
            old, new = topic.own, topic.columns.likely.kind.parse(new, "")
        factor = (plain_number(new) or 0) / (plain_number(old) or math.inf)
        return ViewChange(topic.key, factor if factor > 0 else None)
    is_an_end = header in (column.header for column in topic.columns.figures)
    return ViewChange(topic.key, None) if is_an_end else None


def changed_views(
    views: Mapping[TopicKey, Pooled], changes: Iterable[ViewChange]
) -> dict[TopicKey, Pooled]:
    found = dict(views)
    for topic, factor, keeps_chance in (each for each in changes if each.topic in views):
        found[topic] = Pooled(
            [
                view._replace(
                    size=view.size.times(factor) if view.size and factor else None,
                    chance=view.chance if keeps_chance else None,
                )
                for view in found[topic].views
            ]
        )
    return found
