"""Reads the experts' views of each Item."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from cmmc_xl.analyses.core.experts import schema as t
from cmmc_xl.analyses.core.experts.answers import Answer, column_of, counting, weights
from cmmc_xl.analyses.core.experts.checks import ask_about_slips, usable_corners
from cmmc_xl.analyses.core.experts.mixing import ExpertView, Pooled
from cmmc_xl.analyses.core.experts.topics import Topic, TopicKey, item_answers, topics
from cmmc_xl.analyses.core.experts.values import values_of
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.core.ranges.bounds import Bounds, TypedRange, share_of
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import parse
from cmmc_xl.inputs.typed import BadValue, key


@once
def doubts_far_views(inputs: Inputs) -> bool:
    """An option overrides this, as it moves a row's figure on purpose, and the views with it."""
    return True


@once
def views_by_topic(inputs: Inputs) -> dict[Topic, dict[str, ExpertView]]:
    """By the name of each expert, whatever their weight. Problems are noted."""
    sizes, chances = counting(item_answers(inputs), t.CORNERS, [t.PROBABILITY])
    values, weight = values_of([*dict.fromkeys([*sizes, *chances])]), weights(inputs)
    names = {key(answer.expert): answer.expert for answer in (*chances, *sizes)}
    found = defaultdict[Topic, dict[str, ExpertView]](dict)
    sound = defaultdict[Topic, dict[Answer, TypedRange]](dict)
    for answer, bounds in zip(sizes, column_of(sizes, t.FORM_BOUNDS), strict=True):
        if answer.topic and (corners := usable_corners(answer, answer.topic, values[answer])):
            size = TypedRange(
                *corners, bounds=Bounds.holding(share_of(bounds)) if bounds else Bounds()
            )
            view = ExpertView(weight[key(answer.expert)], size, has_bounds=bool(bounds))
            found[answer.topic][names[key(answer.expert)]] = view
            sound[answer.topic][answer] = size
    for answer in chances:
        chance, name = values[answer][t.PROBABILITY], names[key(answer.expert)]
        if answer.topic and not answer.topic.is_risk and chance != 1:
            cause = f"{answer.topic.title} is no risk, so it has no chance to ask about."
            answer.problem(t.PROBABILITY, cause, "Clear this, or give that row a Probability.")
        elif answer.topic and answer.topic.is_risk and isinstance(chance, float):
            view = found[answer.topic].get(name, ExpertView(weight[key(name)], None))
            found[answer.topic][name] = view._replace(chance=chance)
    if doubts_far_views(inputs):
        for topic, ranges in sound.items():
            ask_about_slips(topic, ranges)
    return dict(found)


@once
def pooled(inputs: Inputs) -> Mapping[TopicKey, Pooled]:
    """For each quantity that has views which count. A rerun overrides this to settle one."""
    if not any(spec.name in inputs.grids for spec in t.ANSWERS):
        return {}
    found, stale = {}, []
    for topic, views in views_by_topic(inputs).items():
        if counted := [view for view in views.values() if view.weight > 0]:
            found[topic.key] = Pooled(counted)
            topic.records.remark(0, "Its range is a mixture of experts' views.")
        sizes = [view.size for view in counted if view.size]
        ends = [end for size in sizes if size.varies for end in (size.low, size.high)]
        if topic.own and ends and not min(ends) <= topic.own <= max(ends):
            stale.append(topic.title)
    if stale:
        inputs.cautions[
            f"The workbook's own figure for {listing(stale, 4)} is outside every expert's range. "
            "The budget follows the experts, so ask them again if the work has changed."
        ] = None
    if found and (waiting := [x.title for x in topics(inputs).all if _is_waiting(x, found)]):
        inputs.cautions[
            f"No expert's view of {listing(waiting, 4)} counts yet, though Ask is yes."
        ] = None
    return found


def _is_waiting(topic: Topic, found: Mapping[TopicKey, Pooled]) -> bool:
    if topic.is_finished or topic.key in found:
        return False
    with suppress(BadValue):
        return bool(parse(t.ASK, topic.records.peek(t.ASK)[0]))
    return False
