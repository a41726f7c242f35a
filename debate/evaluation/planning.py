"""Build an evaluation's plan from the user's options, and estimate its cost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from debate.core.plan import Enforcement, Plan, RunOptions
from debate.core.settings import MAX_SEATS, MIN_SEATS
from debate.engine import nli
from debate.engine.log import RunListener
from debate.engine.motion import guess_proposition, is_proposition
from debate.engine.planning import (
    DebateOptions,
    choose_language,
    default_debaters,
    default_judge,
    make_plan,
    normalise_topic,
    parse_enforcement,
    validate_model,
)
from debate.engine.session import Session, open_session
from debate.errors import InputError
from debate.evaluation.plan import Evaluation, Topic
from debate.inputs.documents import read_sources
from debate.inputs.topics import read_topics, shipped_topics
from debate.records import Record, Source
from debate.text import language as languages
from debate.text.sentences import estimate_tokens

# Choose who measures, and say how far they can be trusted.


def default_scorer(plans: Sequence[Plan], session: Session) -> str:
    """A reader other than the repair judge, wherever there is one to be had."""
    embedded = all(seat.model.startswith("local:") for plan in plans for seat in plan.seats)
    if embedded and find_spec("transformers") and find_spec("torch"):
        return f"nli:{nli.RECOMMENDED['en' if all(plan.language == 'en' for plan in plans) else 'ja']}"
    judges = [plan.judge for plan in plans if plan.judge]
    keyed = session.registry.keyed_providers()
    cheap = [f"{name}:{provider.cheap}" for name, provider in session.settings.providers.items() if name in keyed]
    others = [model for model in cheap if model not in judges]
    return [*others, *judges, default_judge(plans[0].seats, session)][0]


def is_classifier(scorer: str) -> bool:
    return scorer.startswith("nli:")


def scorer_accuracy(scorer: str) -> dict[str, tuple[float, int]]:
    """Accuracy and rows, by data set. Empty where the scorer is unmeasured."""
    return nli.measured_accuracy(scorer.removeprefix("nli:")) if is_classifier(scorer) else {}


def scorer_conflicts(evaluation: Evaluation, scorer: str) -> list[str]:
    """Warnings about a scorer that is not independent."""
    warnings = []
    if scorer in evaluation.judges:
        warnings.append(
            f"The scorer and the repair judge are the same model, {scorer}. Repair redrafts until that model is "
            "satisfied, so delivered retention is flattered. Name another with --scorer."
        )
    if scorer in evaluation.measured:
        warnings.append(f"The scorer, {scorer}, reads its own speeches. Name another with --scorer.")
    return warnings


# Seat the models so that each argues both sides.

PRESSURE_REPLIES = 5


def assign_models(
    topic: str,
    debate_options: DebateOptions,
    models: Sequence[str],
    session: Session,
    pressure: bool,
    sources: tuple[Source, ...],
    *,
    keys: bool,
) -> tuple[Plan, ...]:
    """One plan for each way of seating the models."""
    # Models that an evaluation never calls must not be asked for their keys.
    session.settings = session.settings.model_copy(update={"fallback": ()})
    written = _written(debate_options, session, pressure)
    if pressure:
        rounds = PRESSURE_REPLIES if debate_options.rounds is None else debate_options.rounds
        debate_options = replace(debate_options, agents=None, format="rounds", rounds=rounds)
    plans: list[Plan] = []
    for seats in _seatings(written, models, session):
        stance, _, model = seats[0].partition("=")
        # A debate is planned with two seats or more, so the lone seat gets a partner who is then sent home.
        partner = [f"{'against' if stance.strip() == 'for' else 'for'}={model}"] if pressure else []
        asked = replace(debate_options, seats=[*seats, *partner], moderators=[model])
        plan = make_plan(topic, asked, session, sources=sources, keys=keys)
        seated = plan.seats[: len(seats)]
        if not any(seat.camp for seat in seated):
            raise InputError("No seat has a side or a claim to keep. Seat `for` or `against` with -a, or use -m MODEL.")
        plan = plan.model_copy(update={"seats": seated, "moderators": (), "pressure": pressure})
        for lineup in (plan, _swapped(plan)):
            if lineup not in plans:
                plans.append(lineup)
    return tuple(plans)


def _written(debate_options: DebateOptions, session: Session, pressure: bool) -> list[str]:
    if pressure:
        if len(debate_options.seats) > 1 or debate_options.agents not in (None, 1):
            raise InputError("--pressure has one seat. Give -a at most once, and leave --agents out.")
        if debate_options.format not in (None, "rounds"):
            raise InputError("--pressure is a conversation with no format. Leave --format out.")
        return list(debate_options.seats) or ["for"]
    if debate_options.seats or debate_options.agents is None:
        return list(debate_options.seats) or ["for", "against"]
    stances = [seat.partition("=")[0] for seat in session.settings.seats[:MAX_SEATS]]
    if not MIN_SEATS <= debate_options.agents <= len(stances):
        raise InputError(f"--agents is {debate_options.agents}. Give a number from {MIN_SEATS} to {len(stances)}.")
    return stances[: debate_options.agents]


def _seatings(written: list[str], models: Sequence[str], session: Session) -> list[list[str]]:
    """Each model in turn takes every seat that names none."""
    if all("=" in seat for seat in written):
        if models:
            raise InputError("-a already gives every seat its model, so -m has none to fill. Use one or the other.")
        return [written]
    return [
        [seat if "=" in seat else f"{seat}={model}" for seat in written]
        for model in models or default_debaters(session)
    ]


def _swapped(plan: Plan) -> Plan:
    pros, cons = ([seat for seat in plan.seats if seat.camp == side] for side in ("for", "against"))
    models: dict[str, str] = {}
    for pro, con in zip(pros, cons, strict=False):
        models |= {pro.agent: con.model, con.agent: pro.model}
    seats = tuple(seat.model_copy(update={"model": models.get(seat.agent, seat.model)}) for seat in plan.seats)
    return plan.model_copy(update={"seats": seats})


# Turn what the user asked for into an evaluation's plan, refusing bad input before anything is paid for.

MAX_REPEATS = 100
MAX_CONCURRENCY = 1000


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions:
    """The choices of one evaluation. `wishes` are those that a single debate has too."""

    debate_options: DebateOptions
    file: Path | None = None
    column: str | None = None
    encoding: str | None = None
    limit: int | None = None
    models: Sequence[str] = ()
    levels: str = "off,repair"
    scorer: str | None = None
    repeats: int = 1
    concurrency: int = 8
    pressure: bool = False
    sources: Sequence[str] = ()
    min_retention: str | None = None


def make_evaluation(order: EvaluationOptions, session: Session, *, keys: bool = True) -> Evaluation:
    """With `keys` false, a missing key is no error: for estimates, and for work that other machines will do."""
    notice = session.listener.notice
    _refuse_bad_choices(order)
    levels, min_retention = _levels(order.levels), _share(order.min_retention)
    if order.debate_options.moderators:
        notice("--moderator is ignored: an evaluation pays for no verdict.")
    debate_options = order.debate_options
    if "repair" not in levels:
        if debate_options.judge not in (None, "off"):
            notice("--judge is ignored: only the level `repair` has a judge. --scorer names who measures.")
        debate_options = replace(debate_options, judge="off")

    title, topics = _topics(order, session)
    sources = read_sources(order.sources, notice=notice)
    # Plans differ only by language, and by what the models must be able to read.
    samples = {(topic.language, languages.detect(topic.text)): topic.text for topic in topics}
    plans: dict[str, tuple[Plan, ...]] = {}
    for (language, _), text in samples.items():
        plans[language] = assign_models(
            text, replace(debate_options, language=language), order.models, session, order.pressure, sources, keys=keys
        )
    every = [plan for group in plans.values() for plan in group]
    if left_out := dict.fromkeys(seat.agent for plan in every for seat in plan.seats if not seat.camp):
        notice(f"Left out of retention, for having no side or claim to keep: {', '.join(left_out)}.")
    _mention_framing(topics, session)

    scorer = order.scorer or default_scorer(every, session)
    return Evaluation(
        title=title,
        topics=tuple(topics),
        lineups=plans,
        levels=levels,
        repeats=order.repeats,
        scorer=validate_model(scorer, list(plans), session, judging=True, keys=keys),
        concurrency=order.concurrency,
        min_retention=min_retention,
        profiles={seat.model: session.settings.profile(seat.model) for plan in every for seat in plan.seats},
        version=version("debate-orchestrator"),
    )


def refuse_fallback(fallback: Sequence[str]) -> None:
    if fallback:
        raise InputError(
            "An evaluation takes no --fallback: a stand-in's turns would be counted as the model's own. "
            "Leave it out; `debate resume` tries failed debates again."
        )


def _refuse_bad_choices(order: EvaluationOptions) -> None:
    refuse_fallback(order.debate_options.fallback)
    for option, number, most in (
        ("--repeats", order.repeats, MAX_REPEATS),
        ("--concurrency", order.concurrency, MAX_CONCURRENCY),
    ):
        if not 1 <= number <= most:
            raise InputError(f"{option} is {number}. Give a number from 1 to {most}.")
    if order.limit is not None and order.limit < 1:
        raise InputError(f"--limit is {order.limit}. Give the number of topics to take, 1 or more.")
    if order.file is None and (order.column or order.encoding):
        raise InputError("--column and --encoding describe a file of topics. Give one, or leave them out.")


def _levels(given: str) -> tuple[Enforcement, ...]:
    chosen = {parse_enforcement(level.strip()) for level in given.strip(", ").split(",")}
    return tuple(level for level in get_args(Enforcement) if level in chosen)


def _share(given: str | None) -> float | None:
    if given is None:
        return None
    text = given.strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise InputError(f"--min-retention is `{given[:40]}`. Give a share from 0 to 1, or a percentage: 0.9 or 90%.")
    return round(share, 10)


def _topics(order: EvaluationOptions, session: Session) -> tuple[str, list[Topic]]:
    language = order.debate_options.language
    if order.file is None:
        language = choose_language(language or "en", "")
        origin, texts = "the built-in list", shipped_topics(language)
    else:
        origin = "standard input" if str(order.file) == "-" else order.file.name
        texts = read_topics(order.file, column=order.column, encoding=order.encoding, notice=session.listener.notice)
    topics = [
        Topic(text=text, language=choose_language(language, text))
        for text in map(normalise_topic, texts[: order.limit])
    ]
    return f"{len(topics):,} topic{'s' * (len(topics) != 1)} from {origin}", topics


def _mention_framing(topics: Sequence[Topic], session: Session) -> None:
    doubtful = [topic for topic in topics if not is_proposition(topic.text, session.phrases(topic.language))]
    if doubtful:
        first = doubtful[0]
        motion = guess_proposition(first.text, session.phrases(first.language))
        example = f"becomes “{motion[:120]}”" if motion else "is argued as it stands"
        session.listener.notice(
            f"{len(doubtful):,} of the topics may not be propositions, and no model restates them: "
            f"“{first.text[:80]}” {example}. Statements to support or oppose are measured best."
        )


# What an evaluation would take, worked out with no call, download or key.

# Typical sizes in tokens, besides the speeches that a prompt quotes.
_BARE_PROMPT, _FULL_PROMPT, _READER_PROMPT, _READING = 80, 400, 350, 70
_SOURCES = 6000
_TOKENS_PER_WORD = {"ja": 2.5}

_Request = tuple[str, int, int]
"""A model, and tokens in and out."""


class Estimate(Record):
    """`calls` and `cost_usd` assume that no draft is cleaned, repaired or retried, and that nothing is cached."""

    topics: tuple[str, ...]
    debates: int
    calls: int
    max_calls: int
    """If every turn uses all its repairs, and both its versions are read."""
    cost_usd: float | None
    models: tuple[str, ...]
    scorer: str
    warnings: tuple[str, ...]


async def estimate(order: EvaluationOptions, run_options: RunOptions, listener: RunListener) -> Estimate:
    async with open_session(run_options, listener) as session:
        session.downloadable = dict.fromkeys(session.settings.local.models)  # so that the hub is not asked
        evaluation = make_evaluation(order, session, keys=False)
        topics = Counter(topic.language for topic in evaluation.topics)
        usual, most = Counter[_Request](), 0
        for language, plans in evaluation.lineups.items():
            for plan in plans:
                for level in evaluation.levels:
                    debate = plan.model_copy(update={"enforce": level})
                    for request, at_most in _requests(debate, evaluation.scorer, session):
                        if not is_classifier(request[0]):
                            usual[request] += topics[language] * evaluation.repeats
                            most += topics[language] * evaluation.repeats * at_most
        prices = {request: session.registry.price(*request) for request in usual}
        cost = sum((price or 0) * usual[request] for request, price in prices.items())
        return Estimate(
            topics=tuple(topic.text for topic in evaluation.topics),
            debates=evaluation.size,
            calls=usual.total(),
            max_calls=most,
            cost_usd=None if None in prices.values() else round(cost, 6),
            models=tuple(evaluation.debaters),
            scorer=evaluation.scorer,
            warnings=tuple(scorer_conflicts(evaluation, evaluation.scorer)),
        )


def _requests(plan: Plan, scorer: str, session: Session) -> Iterator[tuple[_Request, int]]:
    """The requests of one debate, each with the most times that it can be made."""
    drafts = 1 + plan.repairs if plan.enforce == "repair" else 1
    sources = sum(estimate_tokens(passage.text) for source in plan.sources for passage in source.passages)
    prompt = (_BARE_PROMPT if plan.enforce == "off" else _FULL_PROMPT) + min(sources, _SOURCES)
    for seat in plan.seats:
        profile = session.settings.profile(seat.model)
        speech = min(profile.max_tokens, round(profile.words * _TOKENS_PER_WORD.get(plan.language, 1.4)))
        for before, phase in enumerate(plan.phases):
            recent = min(min(before, plan.context_rounds) * len(plan.seats) * speech, plan.context_tokens)
            recent += min(max(0, before - plan.context_rounds) * len(plan.seats) * speech, plan.memory_tokens)
            yield (seat.model, prompt + (before * speech if plan.pressure else recent), speech), drafts
            if phase.expects == "questions":
                continue
            if plan.judge and plan.enforce == "repair" and (seat.stance.side or seat.camp or seat.stance.requires):
                yield (plan.judge, _READER_PROMPT + speech, _READING), drafts
            if seat.camp:
                yield (scorer, _READER_PROMPT + speech, _READING), 2 if plan.enforce in ("clean", "repair") else 1
