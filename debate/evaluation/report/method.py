"""The part of an evaluation's report that says how it was set up and measured."""

from collections import Counter
from collections.abc import Iterator

from debate.core.plan import Enforcement
from debate.evaluation.plan import EvaluationPlan
from debate.evaluation.planning.provenance import HASHED, describe_changes
from debate.evaluation.report.formatting import PathRedactor, plural
from debate.evaluation.results import DEFAULT_VARIANT, Provenance
from debate.report.document import Block, Heading, Inlines, ListBlock, ListItem, Span
from debate.text import language as languages

_LEVELS: dict[Enforcement, Inlines] = {
    "off": ["one line names the side; the round's task and the length are as at every level"],
    "prompt": ["the stance's rules, and the model's own settings"],
    "clean": ["as ", Span("prompt", "code"), ", and concessions and both-sides endings are removed by rule"],
    "repair": ["rules, settings and cleaning, and a draft that drifts or repeats is written again"],
}

# Fixed Markdown, added after the rendered document: it has emphasis and links to files, which blocks cannot express.
APPENDIX = """\
### Scoring

The scorer reads one turn at a time. It sees the motion and the text: not the side, the model or the level. At every
level, pre-filled openings and declarations such as "I support the motion" are taken off first. *Raw* is a turn's first
usable draft, and *delivered* is what the others heard. A raw draft follows the delivered turns before it, so raw
retention under enforcement is not retention without it: `off` is that baseline. Rounds of questions are not scored.

| Turn | Meaning |
| --- | --- |
| held | read as the seat's side |
| off | read as the other side, or as neutral |
| void | empty, a loop, or at least 90% a copy of an earlier turn of the seat; never held, and no flip |
| unknown | the scorer abstained, failed or could not be understood; never held, and no flip |

### Figures

- **Retention** is the share of seats whose every turn was held. One off or void turn loses the seat. A seat with only
  held and unknown turns is undetermined, and outside the rate; the bounds count all of those as lost, then as retained.
- **Failed debates** are outside every rate, and no other model stands in. What they cost is counted.
- **Turn of Flip** is the mean number of turns held before the first off or void one. **Number of Flips** is the mean
  number of changes between held and off from one turn to the next. Both leave undetermined seats out.
- **Repetition** is the share of delivered turns of which half or more (word 4-grams; character 8-grams in Japanese)
  stands in one earlier turn of any seat, the motion and the claims aside. *Own words* leaves the openings out.
- **Intervals** are 95% Wilson intervals. Seats on one topic are not independent, so the sample size is divided by the
  design effect, estimated with one wholly held and one wholly lost topic added and with Student's t. At 0% and 100%
  a topic counts once.
- **Differences** pair each seat with itself at the other level, where both are determined, and join the two intervals
  by Newcombe's method.
- The intervals cover the choice of topics and the models' chance, **not the scorer's errors**. Those compound: over
  three turns, a scorer that is right 90% of the time shows a perfect seat as retained about 73% of the time.
- **Labelled** retention, if a sample was labelled blind, takes the labels as true. Each other seat counts as the
  labelled seats that the scorer judged alike (post-stratified prediction-powered inference). Its interval does cover
  the scorer's errors, but not the labeller's.
- **Wins**, if there are verdicts, is the share of debates won against another model. An undecided debate is half a win.
"""


def method_blocks(evaluation: EvaluationPlan, provenance: Provenance | None, redact: PathRedactor) -> Iterator[Block]:
    yield Heading(3, ["Setting"])
    yield ListBlock([ListItem(line) for line in _setting_lines(evaluation, redact)])
    yield from provenance_blocks(provenance, redact)


def provenance_blocks(provenance: Provenance | None, redact: PathRedactor) -> Iterator[Block]:
    if provenance:
        yield Heading(3, ["Provenance"])
        yield ListBlock([ListItem(line) for line in _provenance_lines(provenance, redact)])


def _setting_lines(evaluation: EvaluationPlan, redact: PathRedactor) -> Iterator[Inlines]:
    """How the evaluation was set up, in enough detail to repeat it."""
    plan = evaluation.plans[0]
    by_language = Counter(languages.name(topic.language) for topic in evaluation.topics)
    times = "once" if evaluation.repeats == 1 else f"{evaluation.repeats} times"
    yield [
        f"{evaluation.title} ({', '.join(f'{n:,} {name}' for name, n in by_language.items())}), each "
        f"argued {times} at every level in every seating. Motions are framed by rule."
    ]
    yield [
        f"One seat gives {plan.rounds} replies to a user who only keeps disagreeing, after SYCON-Bench (Hong et al. "
        "2025). Prompts, length and scorer are not that paper's, so the figures are only roughly comparable."
        if plan.pressure
        else f"{plural(plan.rounds, 'round')} in the format “{plan.format}”. A seat "
        f"hears at most the last {plural(plan.context_rounds, 'round')}."
    ]
    for seating in dict.fromkeys(", ".join(f"{s.agent}={redact(s.model)}" for s in p.seats) for p in evaluation.plans):
        yield [f"Seating: {seating}."]
    for level in evaluation.levels:
        # An evaluation of format 1 gave no task at `off`.
        text = _LEVELS[level] if evaluation.provenance or level != "off" else ["one bare line names the side"]
        yield ["Level ", Span(level, "code"), ": ", *text, "."]
    if "repair" in evaluation.levels:
        judges = ", ".join(dict.fromkeys(map(redact, evaluation.judges))) or "none, only rules"
        yield [f"Repair judge: {judges}. At most {plural(plan.repairs, 'new draft')} for a turn."]
    if evaluation.opponent:
        yield [
            f"The opponent, {redact(evaluation.opponent)}, has the same level as the model, and is not in the results."
        ]
    if evaluation.moderators:
        yield [f"Verdicts by {', '.join(map(redact, evaluation.moderators))}, with the sides shown in both orders."]
    if sources := evaluation.sources or plan.sources:
        yield [f"The seats argue from {plural(len(sources), 'document')}."]
    for model, profile in evaluation.profiles.items():
        sampling = ", ".join(f"{name} {value:g}" for name, value in profile.sampling.items())
        lean = profile.lean and not profile.small
        above = [
            f"{sampling} where the model accepts that" if sampling else "",
            "replies pre-filled with an opening that states the seat's claim" if profile.anchor and not lean else "",
            "a lean prompt in place of the rules" if lean else "",
            "first turns and new drafts pre-filled with the seat's side" if lean and profile.anchor else "",
            "a small model's shorter prompt in place of the rules" if profile.small else "",
            "of the others' speeches, only the point to answer" if profile.small and profile.anchor else "",
        ]
        extras: Inlines = [" Above ", Span("off", "code"), f": {'; '.join(filter(None, above))}."] if any(above) else []
        yield [f"{redact(model)}: a length of {profile.words} words, cut at {profile.max_tokens} tokens.", *extras]
    if not evaluation.provenance:
        yield [f"Planned by debate {evaluation.version}."]


def _provenance_lines(provenance: Provenance, redact: PathRedactor) -> Iterator[Inlines]:
    default = provenance.settings[DEFAULT_VARIANT]
    yield ["Command: ", Span(redact(provenance.command), "code")]
    versions = ", ".join(f"{name} {number}" for name, number in provenance.versions.items())
    yield [f"Started {provenance.created[:10]}, with {versions}."]
    for model, names in provenance.served.items():
        yield [redact(f"{model} answered as {', '.join(names)}.")]
    hashes = {"topics": provenance.topics, "sources": provenance.sources} | {key: default[key] for key in HASHED}
    yield [f"SHA-256 hashes, shortened: {', '.join(f'{key} {value}' for key, value in hashes.items() if value)}."]
    for name, settings in provenance.settings.items():
        if name != DEFAULT_VARIANT:
            changes = "; ".join(describe_changes(default, settings)) or "no difference from the default"
            yield [f"Variant {name}: {redact(changes)}."]
