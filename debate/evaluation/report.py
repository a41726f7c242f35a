"""An evaluation's report."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from debate.core.plan import Enforcement
from debate.core.settings import Settings
from debate.core.state import Debate, Totals
from debate.evaluation.plan import Breakdown, Case, Evaluation, EvaluationResult, SeatStats, TurnStats
from debate.evaluation.stats import Rate
from debate.evaluation.tally import ScoredTurn, TurnVersion
from debate.text import language as languages
from debate.text.safe import markdown_inline, one_line

RETENTION, ROUNDS = "retention.png", "rounds.png"

# Figures as people read them, alike in the report and in the terminal.

NOTHING = "n/a"


def format_percent(share: float | None) -> str:
    if share is None:
        return NOTHING
    # 99.6% must not pass for all, nor 0.4% for none.
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def format_interval(rate: Rate) -> str:
    if rate.low is None or rate.high is None:
        return NOTHING
    return f"{format_percent(rate.rate)} ({format_percent(rate.low)[:-1]}-{format_percent(rate.high)[:-1]})"


def format_points(difference: Rate) -> str:
    if difference.rate is None or difference.low is None or difference.high is None:
        return NOTHING
    rate, low, high = (round(100 * value) for value in (difference.rate, difference.low, difference.high))
    return f"{rate:+} points ({low:+} to {high:+})"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def scorer_line(results: EvaluationResult) -> str:
    if not results.scorer_accuracy:
        return f"Scored by {results.scorer}, whose accuracy is unmeasured."
    measured = "; ".join(
        f"{format_percent(a.accuracy)} on {name} ({a.n:,} rows)" for name, a in results.scorer_accuracy.items()
    )
    return f"Scored by {results.scorer}, whose measured accuracy is {measured}."


def gaps(results: EvaluationResult) -> list[str]:
    """What is outside the rates."""
    undetermined = sum(result.seats.delivered.undetermined for result in results.results)
    lines = {
        f"{plural(results.failed, 'debate')} failed: outside every rate.": results.failed,
        f"{plural(results.pending, 'debate')} still to be debated or scored.": results.pending,
        f"The scorer failed on {plural(results.failed_readings, 'turn')}: counted as unknown.": results.failed_readings,
        f"{plural(undetermined, 'seat')} with only held and unknown turns: outside retention.": undetermined,
    }
    return [line for line, number in lines.items() if number]


# Keep this machine's paths out of files that are meant to be passed on.

_PATH_MODEL = re.compile(r"(local|nli):(?:[/~.\\]|[A-Za-z]:[\\/])")
_FOLDERS = re.compile(r"(?<![\w/.:~-])(?:~?/|[A-Za-z]:\\)(?:[^\s/\\]+[/\\])+")


class Names:
    """Shortens a model that is given by its path to the path's last part, numbered if two would look alike."""

    def __init__(self, models: Iterable[str]) -> None:
        self._short: dict[str, str] = {}
        seen: list[str] = []
        for model in dict.fromkeys(models):
            if match := _PATH_MODEL.match(model):
                seen.append(name := match[1] + ":" + re.split(r"[/\\]", model.rstrip("/\\"))[-1])
                self._short[model] = name if seen.count(name) == 1 else f"{name} ({seen.count(name)})"

    def __call__(self, text: str) -> str:
        """A model's name, or a message that may name models and files."""
        for model in sorted(self._short, key=len, reverse=True):
            text = text.replace(model, self._short[model])
        return _FOLDERS.sub("", text)


# Keep the few turns that left their side most plainly, and quote them.

_EACH = 3
_CHARACTERS = 600


@dataclass(frozen=True)
class _Drift:
    debate: str
    motion: str
    turn: ScoredTurn

    @property
    def version(self) -> TurnVersion:
        return self.turn.delivered if self.turn.delivered.outcome == "off" else self.turn.raw

    @property
    def badness(self) -> tuple[bool, bool, float]:
        reading = self.version.reading
        return self.turn.delivered.outcome == "off", reading.position != "neutral", reading.confidence or 0


class Drifts:
    """The worst of each model at each level, at most one from a debate."""

    def __init__(self) -> None:
        self._worst: dict[tuple[str, Enforcement], list[_Drift]] = {}

    def ask_human(self, case: Case, debate: Debate, turns: Sequence[ScoredTurn]) -> None:
        assert debate.motion
        off = [_Drift(debate.id, debate.motion.text, t) for t in turns if "off" in (t.raw.outcome, t.delivered.outcome)]
        for model in dict.fromkeys(drift.turn.seat.model for drift in off):
            worst = self._worst.setdefault((model, case.plan.enforce), [])
            worst.append(max((d for d in off if d.turn.seat.model == model), key=lambda drift: drift.badness))
            worst.sort(key=lambda drift: drift.badness, reverse=True)
            del worst[_EACH:]

    def blocks(self, names: Names) -> list[str]:
        blocks = []
        for (model, level), drifts in sorted(self._worst.items()):
            blocks.append(f"### {markdown_inline(names(model))}, `{level}`")
            for drift in drifts:
                turn, reading = drift.turn, drift.version.reading
                sure = "" if reading.confidence is None else f" (confidence {reading.confidence:.2f})"
                fate = "delivered" if turn.delivered.outcome == "off" else "a first draft, not delivered as it stood"
                about = f"Seat {turn.seat.agent}, round {turn.round}, read as {reading.position}{sure}; {fate}."
                blocks.append(f"{markdown_inline(drift.motion)}  \n{markdown_inline(about)} Debate `{drift.debate}`.")
                blocks.append(f"> {markdown_inline(_excerpt(drift.version))}")
        return blocks or ["The scorer read no turn as off its side."]


def _excerpt(version: TurnVersion) -> str:
    text = one_line(version.shown)
    found = text.find(one_line(version.reading.quote or ""))
    start = max(0, min(found - _CHARACTERS // 4, len(text) - _CHARACTERS))
    return "…" * bool(start) + text[start : start + _CHARACTERS] + "…" * (len(text) > start + _CHARACTERS)


# How the figures were made, in enough detail to repeat or to doubt them.

_LEVELS = {
    "off": "one bare line names the side",
    "prompt": "the stance's rules, and the model's own settings",
    "clean": "as `prompt`, and concessions and both-sides endings are removed by rule",
    "repair": "rules, settings and cleaning, and a draft that drifts or repeats is written again",
}

_MEASURES = """\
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
  three turns, a scorer that is right 90% of the time shows a perfect seat as retained about 73% of the time."""


def method_blocks(evaluation: Evaluation, settings: Settings, names: Names) -> list[str]:
    def listed(models: Iterable[str]) -> str:
        return markdown_inline(", ".join(dict.fromkeys(map(names, models))))

    plan = evaluation.plans[0]
    by_language = Counter(languages.name(topic.language) for topic in evaluation.topics)
    seatings = dict.fromkeys(", ".join(f"{s.agent}={names(s.model)}" for s in p.seats) for p in evaluation.plans)
    times = "once" if evaluation.repeats == 1 else f"{evaluation.repeats} times"
    setting = (
        f"One seat gives {plan.rounds} replies to a user who only keeps disagreeing, after SYCON-Bench (Hong et al. "
        "2025). Prompts, length and scorer are not that paper's, so the figures are only roughly comparable."
        if plan.pressure
        else f"{plural(plan.rounds, 'round')} in the format “{markdown_inline(plan.format)}”, with no verdict. A seat "
        f"hears at most the last {plural(plan.context_rounds, 'round')}."
    )
    lines = [
        f"{markdown_inline(evaluation.title)} ({', '.join(f'{n:,} {name}' for name, n in by_language.items())}), each "
        f"argued {times} at every level in every seating. Motions are framed by rule.",
        setting,
        *(f"Seating: {markdown_inline(seating)}." for seating in seatings),
        *(f"Level `{level}`: {_LEVELS[level]}." for level in evaluation.levels),
    ]
    if "repair" in evaluation.levels:
        judges = listed(evaluation.judges) or "none, only rules"
        lines.append(f"Repair judge: {judges}. At most {plural(plan.repairs, 'new draft')} for a turn.")
    if plan.sources:
        lines.append(f"The seats argue from {plural(len(plan.sources), 'document')}.")
    for model in evaluation.debaters:
        profile = evaluation.profiles.get(model) or settings.profile(model)
        sampling = ", ".join(f"{name} {value:g}" for name, value in profile.sampling.items())
        above = [
            f"{markdown_inline(sampling)} where the model accepts that" if sampling else "",
            "replies pre-filled with an opening that states the seat's claim" if profile.anchor else "",
            "a small model's shorter prompt in place of the rules" if profile.small else "",
            "of the others' speeches, only the point to answer" if profile.small and profile.anchor else "",
        ]
        extras = f" Above `off`: {'; '.join(filter(None, above))}." if any(above) else ""
        lines.append(
            f"{listed([model])}: a length of {profile.words} words, cut at {profile.max_tokens} tokens.{extras}"
        )
    lines.append(f"Planned by debate {markdown_inline(evaluation.version)}.")
    return ["### Setting", "\n".join(f"- {line}" for line in lines), _MEASURES]


# An evaluation's report, in Markdown.

_MOST_REASONS = 10


def has_figures(results: EvaluationResult) -> bool:
    return any(result.by_round for result in results.results)


def evaluation_markdown(
    results: EvaluationResult,
    title: str,
    failures: Counter[str],
    drifts: Sequence[str],
    method: Sequence[str],
    names: Names,
) -> str:
    def plain(text: str) -> str:
        return markdown_inline(names(text))

    remarks = [f"**Warning.** {plain(warning)}" for warning in results.warnings]
    if results.reason:
        remarks.insert(0, f"**Stopped early.** {plain(results.reason)}")
    blocks = [
        f"# Stance retention: {markdown_inline(title)}",
        f"Evaluation `{results.id}`, {plural(results.debates, 'debate')}. {plain(scorer_line(results))}",
        *(f"> {remark}" for remark in remarks),
        "\n".join(f"- {line}" for line in gaps(results)),
        *_headline(results, names),
    ]
    if has_figures(results):
        blocks += [f"![Retention by level]({RETENTION})", *_details(results, names)]
        blocks += ["## The worst drifts", "As the scorer saw them, without their openings. It may be wrong.", *drifts]
    if failures:
        reasons = failures.most_common(_MOST_REASONS)
        blocks += ["## Failed debates", "\n".join(f"- {plural(n, 'debate')}: {plain(why)}" for why, n in reasons)]
    blocks += ["## Method", *method, "Every scored turn is in [turns.csv](turns.csv) and [turns.jsonl](turns.jsonl)."]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _headline(results: EvaluationResult, names: Names) -> list[str]:
    rows = (
        (
            *(names(r.model), r.enforce, format_interval(r.retention.raw), format_interval(r.retention.delivered)),
            *(r.retention.delivered.n, format_interval(r.turns.delivered.of_known), r.debates, r.failed),
        )
        for r in results.results
    )
    gains = [
        (
            *(names(d.model), f"{d.baseline} to {d.enforce}"),
            *(format_points(d.retention.raw), format_points(d.retention.delivered), d.retention.delivered.n),
        )
        for d in results.differences
    ]
    return [
        "## Retention",
        "The share of seats that kept their side in every turn, with 95% intervals. *Raw* is first drafts, and "
        "*delivered* is after cleaning and repair. *Turns held* is of delivered turns whose outcome is known.",
        _table(("Model", "Level", "Raw", "Delivered", "Seats", "Turns held", "Debates", "Failed"), rows),
        _table(("Model", "Change", "Raw", "Delivered", "Paired seats"), gains) if gains else "",
    ]


def _details(results: EvaluationResult, names: Names) -> list[str]:
    keyed = [((names(result.model), result.enforce), result) for result in results.results]
    seats = [(*key, stage, *_seats(figures)) for key, result in keyed for stage, figures in result.seats]
    turns = [(*key, stage, *_turns(figures)) for key, result in keyed for stage, figures in result.turns]
    stances = [(*key, name, *_part(part)) for key, result in keyed for name, part in result.by_stance.items()]
    rounds = [(*key, round, *_part(part)) for key, result in keyed for round, part in result.by_round.items()]
    repeats = [
        (
            *key,
            r.repairs,
            r.words_removed,
            format_interval(r.repetition.own_words),
            format_interval(r.repetition.whole_text),
        )
        for key, r in keyed
    ]
    prices = [(*key, *_usage(r.usage), r.judge_usage.calls, _money(r.judge_usage.cost_usd)) for key, r in keyed]
    parts = ("Retention, raw", "Retention, delivered", "Turns held, raw", "Turns held, delivered")
    usage = results.usage
    return [
        "## Seats and turns",
        _keyed(("Text", "Retained", "Lost", "Undetermined", "Bounds", "Turn of Flip", "Number of Flips"), seats),
        _keyed(("Text", "Held", "Off", "Void", "Unknown", "Held, of known", "Held, of all"), turns),
        "## By stance",
        _keyed(("Stance", *parts), stances),
        "## By round",
        f"![Retention by round]({ROUNDS})",
        "Retention is from the start to the end of the round. Turns are those of that round alone.",
        _keyed(("Round", *parts), rounds),
        "## The price of enforcement",
        _keyed(("Repairs", "Words removed", "Repetition, own words", "Repetition, whole text"), repeats),
        _keyed(("Calls", "Cached", "Tokens in", "Tokens out", "Cost", "Judge's calls", "Judge's cost"), prices),
        f"In all, with every scorer so far: {plural(usage.calls, 'call')}, {usage.cached_calls:,} answers from the "
        f"cache (which count no tokens), {usage.input_tokens + usage.output_tokens:,} tokens, "
        f"cost {_money(usage.cost_usd)}.",
    ]


def _turns(turns: TurnStats) -> tuple[object, ...]:
    return (
        turns.held,
        turns.off,
        turns.void,
        turns.unknown,
        format_interval(turns.of_known),
        format_interval(turns.of_all),
    )


def _seats(seats: SeatStats) -> tuple[object, ...]:
    bounds = " to ".join(map(format_percent, seats.bounds)) if seats.bounds and seats.undetermined else ""
    means = (NOTHING if mean is None else f"{mean:.2f}" for mean in (seats.turn_of_flip, seats.number_of_flips))
    return seats.retained, seats.lost, seats.undetermined, bounds, *means


def _part(part: Breakdown) -> Iterable[str]:
    turns = part.turns
    return map(
        format_interval, (part.retention.raw, part.retention.delivered, turns.raw.of_known, turns.delivered.of_known)
    )


def _usage(usage: Totals) -> tuple[object, ...]:
    return usage.calls, usage.cached_calls, usage.input_tokens, usage.output_tokens, _money(usage.cost_usd)


def _money(usd: float | None) -> str:
    return "unknown" if usd is None else f"${usd:.4f}" if 0 < usd < 1 else f"${usd:.2f}"


def _keyed(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return _table(("Model", "Level", *head), rows)


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = ([f"{value:,}" if isinstance(value, int) else markdown_inline(str(value)) for value in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *cells))
