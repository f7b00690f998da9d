"""What the experts are asked, in plain words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from cmmc_xl.analyses.core.experts import schema as e
from cmmc_xl.analyses.core.experts.answers import About, every_row
from cmmc_xl.analyses.core.experts.topics import Topic, topics
from cmmc_xl.analyses.core.ranges.bounds import Bounds, expert_share
from cmmc_xl.analyses.core.ranges.reader import row_bounds
from cmmc_xl.analyses.models.cmmc import schema as t
from cmmc_xl.analyses.models.cmmc.panel import Factor, read_factors, unknown_factor
from cmmc_xl.analyses.models.cmmc.scales import DEFAULT_SCALE
from cmmc_xl.analyses.models.learning.schema import CURVES
from cmmc_xl.analyses.panel.anchors import titles_on_forms, with_titles_on_forms, without_figures
from cmmc_xl.analyses.panel.history import history
from cmmc_xl.analyses.panel.premises import premises
from cmmc_xl.inputs.declare import PROSE, Column
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import is_blank, key, shown

_HOW_MUCH = {
    None: "How much more effort or cost does the second take?",
    "Defects": "How many more defects does the second contain, in percent?",
    "Detection": "How much larger a share of the defects does QA find in the second? "
    "(Finding 60% in place of 50% is 20% more.)",
}
_DESCRIBING = [
    Column(h, PROSE, "") for h in ("Description", "Definition", "Scope", "Note", "Notes")
]
_OUR_NOTE = re.compile(r"(A line item, of \d+% of the total|An input(, of which 10% .*?%)?)\.")


@dataclass(frozen=True)
class Question:
    about: About
    words: str
    description: str
    bounds: Bounds
    subjects: Sequence[str]
    """The names by which the roster may give it to an expert."""
    form: Literal["amount", "percent", "date"] = "percent"
    unit: str = ""
    has_size: bool = True
    has_chance: bool = False
    choices: Sequence[str] = ()
    """For a rating, the factor's scale."""
    item: str = ""
    """Its Item, as a form shows that."""


@once
def questions(inputs: Inputs) -> list[Question]:
    """Those on factors' impacts, then on Items, and then the ratings of projects."""
    factors = sorted(read_factors(inputs), key=lambda f: f.row) if inputs.find(t.FACTORS) else []
    return [*_on_factors(inputs, factors), *_on_items(inputs), *_ratings(inputs, factors)]


def _on_factors(inputs: Inputs, listed: Sequence[Factor]) -> Iterator[Question]:
    """One per factor, and one per `When` in Elicitation, whether or not it has been answered.

    A factor that Elicitation names only under `When` is indirect, and has no question of its own.
    """
    factors, records = {key(f.name): f for f in listed}, inputs.find(t.FACTORS)
    left_out = records.exclusions.values() if records is not None else ()
    known = factors.keys() | {key(row.name) for row in left_out}
    answers = [a for a in every_row(inputs) if a.about.factor and not (a.query or a.about.project)]
    for a in answers:
        for column, name in (e.RATED, a.about.factor), (e.WHEN, a.about.when):
            if name and key(name) not in known:
                a.problem(column, *unknown_factor(name, listed))
    pairs = {a.about.key[:2] for a in answers if key(a.about.factor) in factors}
    indirect = {when for _, when in pairs} - {factor for factor, _ in pairs}
    for name, factor in factors.items():
        if name not in indirect:
            others = [f for other, f in factors.items() if (name, other) in pairs and other != name]
            yield from (_on_a_factor(inputs, factor, when, others) for when in (None, *others))


def _level(factor: Factor, end: int) -> str:
    scale = factor.scale or DEFAULT_SCALE
    words = scale.words[end] if scale.words else ""
    return f"level {scale.labels[end]}" + (f" ({words})" if words else "")


def _levels(inputs: Inputs, factor: Factor) -> list[str]:
    description = inputs.table(t.FACTORS).column(t.DESCRIPTION)[factor.row]
    return [*filter(None, [description]), *(factor.scale or DEFAULT_SCALE).defined]


def _on_a_factor(
    inputs: Inputs, factor: Factor, when: Factor | None, others: Sequence[Factor]
) -> Question:
    words = (
        f"Two projects are alike, except that {factor.name} is at {_level(factor, 0)} in the first "
        f"and at {_level(factor, -1)} in the second. "
    )
    for other in others:
        words += f"In both, {other.name} is at {_level(other, -1 if other is when else 0)}. "
    if len(read_factors(inputs)) > 1 + len(others):
        words += "Every other factor is at level 0 in both, where it adds nothing. "
    words += _HOW_MUCH[factor.affects]
    levels = _levels(inputs, when or factor)
    if when:
        words += " Give the whole extra, not the change from your answer above."
        levels.insert(0, when.name)
    about = About(factor.name, when.name if when else "")
    bounds = Bounds.holding(expert_share(inputs))
    return Question(about, words, "\n".join(levels), bounds, [factor.name, t.FACTORS.name])


def _ratings(inputs: Inputs, factors: Sequence[Factor]) -> Iterator[Question]:
    projects: dict[str, tuple[str, str]] = {}
    for records in filter(None, map(inputs.find, (t.PAST, t.NEW)) if factors else ()):
        for name, is_asked in zip(records.names(), records.column(t.TO_RATE), strict=True):
            if is_asked:
                projects.setdefault(key(name), (name, records.spec.name))
    for factor in factors:
        levels, scale = "\n".join(_levels(inputs, factor)), factor.scale or DEFAULT_SCALE
        for name, table in projects.values():
            about = About(factor.name, project=name)
            yield Question(about, "", levels, Bounds(), [name, table], choices=scale.ratings)


def _on_items(inputs: Inputs) -> list[Question]:
    asked = [*_topics_to_ask(inputs)]
    ends = premises(inputs, asked)
    return [_on_an_item(inputs, topic, ends[topic]) for topic in asked]


def _topics_to_ask(inputs: Inputs) -> Iterator[Topic]:
    """The rows with a yes under Ask, and those with a blank there that Elicitation is about."""
    known, answered = topics(inputs), {answer.topic for answer in history(inputs) if answer.cells}
    for topic in known.all:
        [cell] = topic.records.peek(e.ASK)
        is_wanted = topic in answered if is_blank(cell) else topic.records.column(e.ASK)[0]
        if not is_wanted or topic.is_finished:
            continue
        if topic.obstacle:
            topic.records.problem(0, e.ASK, f"{topic.title} takes no views.", topic.obstacle)
        elif topic.source and not topic.is_risk and topic.records.spec is not CURVES:
            cause = f"{topic.title} takes its estimate through From, so there is nothing to ask."
            topic.records.problem(0, e.ASK, cause, "Clear one of the two.")
        elif topic.is_risk or not topic.source:
            yield topic


def _on_an_item(inputs: Inputs, topic: Topic, premise: str) -> Question:
    name = topics(inputs).name_of(topic)
    words = f"What will be {topic.wording()}?"
    if topic.is_risk:
        size = f" Then suppose that it does. What will be {topic.wording()}?"
        words = f"First, what is the chance that it occurs?{'' if topic.source else size}"
    [bounds] = row_bounds(inputs, topic.records, topic.columns)
    subjects = [topic.title, *topic.spellings, *topic.groups, topic.records.spec.name]
    return Question(
        About(item=name),
        with_titles_on_forms(inputs, words + premise),
        _description(topic),
        Bounds(bounds.percentiles),
        [*subjects, name],
        topic.form,
        topic.terms,
        has_size=not topic.source,
        has_chance=topic.is_risk,
        item=name.replace(topic.title, titles_on_forms(inputs).get(topic.title, topic.title)),
    )


def _description(topic: Topic) -> str:
    """The row's own words, less its figures and any money."""
    row = topic.records
    columns = [column for column in _DESCRIBING if len(row.header.of(column)) == 1]
    texts = [_OUR_NOTE.sub("", shown(row.as_typed(column)[0])).strip() for column in columns]
    texts = [text for text in dict.fromkeys(texts) if text and key(text) not in key(topic.title)]
    return without_figures("\n".join(texts), topic)
