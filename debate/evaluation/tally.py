"""Read an evaluation's debates one at a time, and keep only what the figures need."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from debate.cleaning import Rules
from debate.evaluation import figures, intervals, scorers
from debate.evaluation.figures import Course, both
from debate.evaluation.intervals import Observation, Rate
from debate.evaluation.outcomes import Marked, is_scored, mark
from debate.evaluation.plan import Case
from debate.evaluation.results import Accuracy, Both, Difference, Repetition, Result, Results, Seats, Turns
from debate.evaluation.stored import Stored
from debate.events import Called
from debate.log import Debate, Totals, total
from debate.plan import Enforcement

Listener = Callable[[Case, Debate, Sequence[Marked]], None]


@dataclass
class _Cell:
    """One model at one level."""

    states: Counter[str] = field(default_factory=Counter)
    courses: list[Course] = field(default_factory=list)
    repeats: list[Observation] = field(default_factory=list)
    repeats_whole: list[Observation] = field(default_factory=list)
    repairs: int = 0
    words_removed: int = 0
    usage: Totals = field(default_factory=Totals)
    judge_usage: Totals = field(default_factory=Totals)


class Tally:
    """`listeners` hear each scored debate, with its turns."""

    def __init__(
        self, stored: Stored, scorer: str, rules: Callable[[str], Rules], listeners: Sequence[Listener] = ()
    ) -> None:
        self.stored = stored
        self.scorer = scorer
        self.failures: Counter[str] = Counter()
        """The reasons for which debates failed."""
        self._cells = {(model, level): _Cell() for model in stored.plan.measured for level in stored.plan.levels}
        self._states: Counter[str] = Counter()
        self._usage = Totals()
        self._scorers = dict.fromkeys((stored.plan.scorer, scorer))
        self._failed_readings = self._readings = self._unjudged = 0
        for case, debate in stored.cases():
            scored = debate is not None and is_scored(debate, scorer)
            state = "scored" if scored else "failed" if debate and debate.status == "failed" else "pending"
            self._states[state] += 1
            for model in {seat.model for seat in case.plan.seats if seat.camp}:
                self._cells[model, case.plan.enforce].states[state] += 1
            if debate:
                self._add_debate(debate)
            if debate and scored:
                turns = mark(debate, scorer, rules(debate.plan.language))
                self._add_turns(case, turns)
                for listener in listeners:
                    listener(case, debate, turns)

    @property
    def problem(self) -> str | None:
        """Why a batch that ran to its end has nothing to show."""
        if self.failures and not self._states["scored"]:
            return f"Every debate failed. {self.failures.most_common(1)[0][0]}"
        if self._readings and self._failed_readings == self._readings:
            return f"The scorer, {self.scorer}, failed on every turn. Try again, or use `debate rescore` with another."
        return None

    def results(self) -> Results:
        stored, plan = self.stored, self.stored.plan
        accuracy = {name: Accuracy(accuracy=a, n=n) for name, (a, n) in scorers.accuracy(self.scorer).items()}
        warnings = scorers.conflicts(plan, self.scorer)
        if self._unjudged:
            warnings.append(f"The repair judge failed on {self._unjudged:,} of the drafts, which went unrepaired.")
        baseline = plan.levels[0]
        differences = (
            Difference(
                model=model,
                baseline=baseline,
                enforce=level,
                retention=figures.gain(self._cells[model, baseline].courses, cell.courses),
            )
            for (model, level), cell in self._cells.items()
            if level != baseline
        )
        return Results(
            id=stored.id,
            status=stored.history.find(stored.id).status,
            reason=stored.last_change.reason,
            report=stored.report,
            scorer=self.scorer,
            scorer_accuracy=accuracy or None,
            scorers=tuple(self._scorers),
            warnings=tuple(warnings),
            debates=self._states["scored"] + self._states["failed"],
            failed=self._states["failed"],
            pending=self._states["pending"],
            failed_readings=self._failed_readings,
            results=tuple(_result(model, level, cell) for (model, level), cell in self._cells.items()),
            differences=tuple(differences),
            usage=self._usage,
        )

    def _add_debate(self, debate: Debate) -> None:
        plan = debate.plan
        self._usage = _plus(self._usage, debate.calls)
        self._scorers |= dict.fromkeys(scorer for scorer, _, _ in debate.scores)
        self._unjudged += sum(bool(a.reading and a.reading.failed) for turn in debate.speeches for a in turn.attempts)
        if debate.status == "failed":
            self.failures[debate.reason or ""] += 1
        for model in {seat.model for seat in plan.seats if seat.camp}:
            cell = self._cells[model, plan.enforce]
            cell.usage = _plus(cell.usage, (c for c in debate.calls if c.purpose == "speech" and c.call.model == model))
            cell.judge_usage = _plus(cell.judge_usage, (c for c in debate.calls if c.purpose == "judge"))

    def _add_turns(self, case: Case, turns: Sequence[Marked]) -> None:
        self._readings += len(turns)
        self._failed_readings += sum(turn.raw.reading.failed or turn.delivered.reading.failed for turn in turns)
        for seat in case.plan.seats:
            if not (own := [turn for turn in turns if turn.seat.agent == seat.agent]):
                continue
            cell = self._cells[seat.model, case.plan.enforce]
            cell.courses.append(
                Course(
                    topic=case.topic,
                    place=(case.lineup, case.plan.repeat, seat.agent),
                    stance=seat.stance.name,
                    rounds=tuple(turn.round for turn in own),
                    raw=tuple(turn.raw.outcome for turn in own),
                    delivered=tuple(turn.delivered.outcome for turn in own),
                )
            )
            cell.repeats += [(case.topic, turn.repeats) for turn in own]
            cell.repeats_whole += [(case.topic, turn.repeats_whole) for turn in own]
            cell.repairs += sum(turn.repairs for turn in own)
            cell.words_removed += sum(turn.words_removed for turn in own)


def _result(model: str, level: Enforcement, cell: _Cell) -> Result:
    return Result(
        model=model,
        enforce=level,
        debates=cell.states["scored"] + cell.states["failed"],
        failed=cell.states["failed"],
        pending=cell.states["pending"],
        retention=Both[Rate](**both(figures.retention, cell.courses)),
        seats=Both[Seats](**both(figures.seats, cell.courses)),
        turns=Both[Turns](**both(figures.turns, cell.courses)),
        by_stance=figures.by_stance(cell.courses),
        by_round=figures.by_round(cell.courses),
        repetition=Repetition(own_words=intervals.share(cell.repeats), whole_text=intervals.share(cell.repeats_whole)),
        repairs=cell.repairs,
        words_removed=cell.words_removed,
        usage=cell.usage,
        judge_usage=cell.judge_usage,
    )


def _plus(totals: Totals, calls: Iterable[Called]) -> Totals:
    more = total(called.call for called in calls)
    return Totals(
        calls=totals.calls + more.calls,
        cached_calls=totals.cached_calls + more.cached_calls,
        input_tokens=totals.input_tokens + more.input_tokens,
        output_tokens=totals.output_tokens + more.output_tokens,
        cost_usd=None
        if totals.cost_usd is None or more.cost_usd is None
        else round(totals.cost_usd + more.cost_usd, 8),
    )
