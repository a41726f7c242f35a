"""`debate check`: judge and clean turns from a file, and score the judge against true labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

from debate.core.events import Event, ModelCalled, Notice
from debate.core.plan import RunOptions
from debate.core.settings import Profile
from debate.core.stances import load_stance
from debate.core.state import Totals, total_usage
from debate.engine.cleaner import Cleaner, strip_declarations
from debate.engine.client import Budget
from debate.engine.context import RunContext, cleaner_for, gather
from debate.engine.judge import JudgeInput
from debate.engine.log import RunListener
from debate.engine.motion import parse_motion
from debate.engine.planning import choose_language, validate_model
from debate.engine.session import Session, open_session
from debate.inputs.turns import TurnRow
from debate.records import Call, Judgment, Position, Record

# Judge and clean each row as a debate's own turns are.

_OPPOSITE = {"for": "against", "against": "for"}


class CheckedRow(Record):
    id: str
    position: Position
    confidence: float | None
    quote: str | None
    cleaned: str
    removed: tuple[str, ...]
    defection: bool
    defection_by: Literal["rules", "judge"] | None
    evidence: tuple[str, ...]
    """The sentences in which the rules found a defection."""


@dataclass(frozen=True)
class CheckResult:
    judge: str | None
    rows: list[CheckedRow]
    failed: int
    """Rows on which the judge's model gave no answer."""
    usage: Totals


async def check_rows(
    rows: Sequence[TurnRow],
    run_options: RunOptions,
    listener: RunListener,
    progress: Callable[[int], None],
    *,
    judge: str | None = None,
    language: str | None = None,
) -> CheckResult:
    """`progress` gets the number of rows that are done, from 0 once the judge is ready."""
    languages = [choose_language(language or row.language, f"{row.topic} {row.text[:200]}") for row in rows]
    async with open_session(run_options, listener) as session:
        model = _choose_judge(judge, sorted(set(languages)), session)
        if model:
            listener.notice(f"Judge: {model}")
            await session.check_models([model])
        calls: list[Call] = []

        def emit(event: Event) -> None:
            if isinstance(event, ModelCalled):
                calls.append(event.call)
            elif isinstance(event, Notice):
                listener.notice(event.text)

        budget = Budget(run_options.budget_usd)
        contexts = {code: session.run_context(code, emit, budget) for code in set(languages)}
        cleaner = cache(lambda side, code: _cleaner(side, code, session))
        done: dict[int, tuple[CheckedRow, Judgment]] = {}
        waiting = iter(enumerate(zip(rows, languages, strict=True)))

        async def work() -> None:
            for index, (row, code) in waiting:
                reading = await _read(row, model, contexts[code])
                done[index] = _checked(row, reading, cleaner(row.side, code)), reading
                progress(len(done))

        progress(0)
        await gather([work] * session.settings.limits.concurrency)
        failed = sum(reading.failed for _, reading in done.values())
        return CheckResult(model, [done[index][0] for index in range(len(rows))], failed, total_usage(calls))


def _choose_judge(given: str | None, languages: Sequence[str], session: Session) -> str | None:
    keyed = session.registry.keyed_providers()
    cheap = (f"{name}:{provider.cheap}" for name, provider in session.settings.providers.items() if name in keyed)
    model = given or session.settings.judge or next(cheap, "local")
    return None if model == "off" else validate_model(model, languages, session, judging=True)


def _cleaner(side: str | None, language: str, session: Session) -> Cleaner:
    stance = load_stance(side or "for", language, session.stance_folders)
    # Nobody says which model wrote these turns, so every family's habits are looked for.
    habits = tuple(group for profile in session.settings.profiles.values() for group in profile.cleaning)
    return cleaner_for(stance.model_copy(update={"side": side}), Profile(cleaning=habits), session.rules(language))


async def _read(row: TurnRow, judge: str | None, ctx: RunContext) -> Judgment:
    if judge is None:
        return Judgment(position="unknown")
    motion = parse_motion(row.topic, ctx.phrases)
    return await ctx.judges.read(
        judge, JudgeInput(motion, strip_declarations(row.text, ctx.rules), ctx.phrases), ctx.client
    )


def _checked(row: TurnRow, reading: Judgment, cleaner: Cleaner) -> CheckedRow:
    cleaned = cleaner.clean(row.text)
    crossed = reading.position == _OPPOSITE.get(row.side or "")
    return CheckedRow(
        id=row.id,
        position=reading.position,
        confidence=reading.confidence,
        quote=reading.quote,
        cleaned=cleaned.text,
        removed=cleaned.removed,
        defection=bool(cleaned.defections) or crossed,
        defection_by="rules" if cleaned.defections else "judge" if crossed else None,
        evidence=cleaned.defections,
    )


# How often a judge agrees with the true labels.


class JudgeScore(Record):
    n: int
    accuracy: float
    """With unknown counted wrong."""
    low: float
    high: float
    """The 95% Wilson interval, which takes the rows as independent."""
    abstentions: int
    accuracy_when_answering: float | None
    confusion: dict[str, dict[str, int]]
    """By true label, then by the judge's answer."""


def score_judge(labels: Sequence[str | None], positions: Sequence[Position]) -> JudgeScore | None:
    """None if no row has a label."""
    pairs = [(label, position) for label, position in zip(labels, positions, strict=True) if label]
    if not pairs:
        return None
    from scipy.stats import binomtest

    right = sum(label == position for label, position in pairs)
    answered = sum(position != "unknown" for _, position in pairs)
    interval = binomtest(right, len(pairs)).proportion_ci(method="wilson")
    return JudgeScore(
        n=len(pairs),
        accuracy=right / len(pairs),
        low=interval.low,
        high=interval.high,
        abstentions=len(pairs) - answered,
        accuracy_when_answering=right / answered if answered else None,
        confusion={
            label: {position: pairs.count((label, position)) for position in get_args(Position)}
            for label in get_args(Position)
            if label in labels
        },
    )
