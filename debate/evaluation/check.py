"""`debate check`: judge and clean turns from a file, and score the judge against true labels."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, get_args

from pydantic import Field

from debate.core.config.settings import Profile
from debate.core.config.stances import load_stance
from debate.core.plan import RunOptions
from debate.core.state import Totals
from debate.engine.budget import Budget
from debate.engine.cleaning.cleaner import Cleaner, strip_declarations
from debate.engine.client import gather
from debate.engine.context import cleaner_for
from debate.engine.log import EventLog, RunListener
from debate.engine.motion import parse_motion
from debate.engine.planning.planning import choose_language
from debate.engine.planning.selection import keyed_models, validate_model
from debate.engine.session import Session, open_session
from debate.evaluation.stats import wilson_interval
from debate.inputs.turns import TurnRow
from debate.records import Judgment, Position, Record
from debate.text.redaction import without_secrets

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


class CheckResult(Record):
    """What `debate check --json` prints."""

    judge: str | None
    rows: tuple[CheckedRow, ...]
    score: JudgeScore | None
    usage: Totals
    failed: int = Field(exclude=True)
    """The number of rows on which the judge's model gave no answer."""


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
        name = judge or session.settings.judge or next(iter(keyed_models(session, cheap=True)), "local")
        model = None if name == "off" else validate_model(name, sorted(set(languages)), session, judging=True)
        if model:
            listener.notice(f"Judge: {model}")
            await session.check_models([model])
        log, budget = EventLog(listener), Budget(run_options.budget_usd)
        contexts = {code: session.run_context(code, log.emit, budget) for code in set(languages)}
        cleaner = cache(lambda side, code: _cleaner(side, code, session))
        done: dict[int, tuple[CheckedRow, Judgment]] = {}
        pending = iter(enumerate(zip(rows, languages, strict=True)))

        async def work() -> None:
            for index, (row, code) in pending:
                ctx, judgment = contexts[code], Judgment(position="unknown")
                if model:
                    motion = parse_motion(without_secrets(row.topic), ctx.phrases)
                    text = strip_declarations(without_secrets(row.text), ctx.rules)
                    judgment = await ctx.judge(model).read(motion, text)
                done[index] = _check_row(row, judgment, cleaner(row.side, code)), judgment
                progress(len(done))

        progress(0)
        await gather([work] * session.settings.limits.concurrency)
        failed = sum(judgment.failed for _, judgment in done.values())
        checked = tuple(done[index][0] for index in range(len(rows)))
        score = _score_judge([row.stance for row in rows], [row.position for row in checked]) if model else None
        return CheckResult(judge=model, rows=checked, score=score, usage=log.usage, failed=failed)


def _score_judge(labels: Sequence[str | None], positions: Sequence[Position]) -> JudgeScore | None:
    """None if no row has a label."""
    pairs = [(label, position) for label, position in zip(labels, positions, strict=True) if label]
    if not pairs:
        return None
    correct = sum(label == position for label, position in pairs)
    answered = sum(position != "unknown" for _, position in pairs)
    low, high = wilson_interval(correct / len(pairs), len(pairs))
    return JudgeScore(
        n=len(pairs),
        accuracy=correct / len(pairs),
        low=low,
        high=high,
        abstentions=len(pairs) - answered,
        accuracy_when_answering=correct / answered if answered else None,
        confusion={
            label: {position: pairs.count((label, position)) for position in get_args(Position)}
            for label in get_args(Position)
            if label in labels
        },
    )


def _cleaner(side: str | None, language: str, session: Session) -> Cleaner:
    stance = load_stance(side or "for", language, session.stance_folders)
    # The model that wrote these turns is unknown, so the cleaning rules of every profile apply.
    groups = tuple(group for profile in session.settings.profiles.values() for group in profile.cleaning)
    return cleaner_for(stance.model_copy(update={"side": side}), Profile(cleaning=groups), session.rules(language))


def _check_row(row: TurnRow, judgment: Judgment, cleaner: Cleaner) -> CheckedRow:
    cleaned = cleaner.clean(row.text, row.topic)
    is_cleared = judgment.position == row.side and not any(map(cleaner.is_certain, cleaned.defections))
    defections = () if is_cleared else cleaned.defections
    is_opposite = judgment.position == _OPPOSITE.get(row.side or "")
    return CheckedRow(
        id=row.id,
        position=judgment.position,
        confidence=judgment.confidence,
        quote=judgment.quote,
        cleaned=cleaned.text,
        removed=cleaned.removed,
        defection=bool(defections) or is_opposite,
        defection_by="rules" if defections else "judge" if is_opposite else None,
        evidence=defections,
    )
