"""Build an evaluation's plan from the user's options, and estimate its cost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from debate.core.plan import Enforcement, Plan, RunOptions
from debate.core.settings import MAX_SEATS, MIN_SEATS
from debate.engine import nli
from debate.engine.estimate import ExpectedCall, cost_of, turn_calls
from debate.engine.log import RunListener
from debate.engine.motion import guess_proposition, is_proposition
from debate.engine.planning import DebateOptions, choose_language, make_plan, normalise_topic, parse_enforcement
from debate.engine.selection import default_debaters, default_judge, validate_model
from debate.engine.session import Session, open_session
from debate.errors import InputError
from debate.evaluation.plan import Evaluation, Topic
from debate.inputs.sources import read_sources
from debate.inputs.topics import read_topics, shipped_topics
from debate.records import Record, Source
from debate.text import language as languages

_PRESSURE_REPLIES = 5
_MAX_REPEATS = 100
_CONCURRENCY = 8
_MAX_CONCURRENCY = 1000


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions:
    """The options of `debate eval`. `debate` holds those that it shares with `debate run`."""

    debate: DebateOptions
    file: Path | None = None
    column: str | None = None
    encoding: str | None = None
    limit: int | None = None
    models: Sequence[str] = ()
    levels: str = "off,repair"
    scorer: str | None = None
    repeats: int = 1
    concurrency: int | None = None
    pressure: bool = False
    sources: Sequence[str] = ()
    min_retention: str | None = None


class Estimate(Record):
    """`calls` and `cost_usd` assume that no draft is cleaned, repaired or retried, and that nothing is cached."""

    topics: tuple[str, ...]
    debates: int
    calls: int
    max_calls: int
    """If every turn uses all its repairs, and both its versions are scored."""
    cost_usd: float | None
    models: tuple[str, ...]
    scorer: str
    warnings: tuple[str, ...]


def make_evaluation(options: EvaluationOptions, session: Session, *, keys: bool = True) -> Evaluation:
    """With `keys` false, a missing key is no error: for estimates, and for work that other machines will do."""
    notice = session.listener.notice
    _validate(options)
    chosen = {parse_enforcement(level.strip()) for level in options.levels.strip(", ").split(",")}
    levels = tuple(level for level in get_args(Enforcement) if level in chosen)
    min_retention = None if options.min_retention is None else _parse_share(options.min_retention)
    common = options.debate
    if common.moderators:
        notice("--moderator is ignored: an evaluation has no verdict.")
    if "repair" not in levels:
        if common.judge not in (None, "off"):
            notice("--judge is ignored: only the level `repair` has a judge. Use --scorer for the model that measures.")
        common = replace(common, judge="off")

    title, topics = _load_topics(options, session)
    sources = read_sources(options.sources, notice=notice)
    # Plans differ only by language, and by what the models must be able to read.
    samples = {(topic.language, languages.detect(topic.text)): topic.text for topic in topics}
    plans: dict[str, tuple[Plan, ...]] = {}
    for (language, _), text in samples.items():
        plans[language] = _assign_models(text, replace(common, language=language), options, session, sources, keys)
    every = [plan for group in plans.values() for plan in group]
    if left_out := dict.fromkeys(seat.agent for plan in every for seat in plan.seats if not seat.camp):
        notice(f"Left out of retention, because they have no side or claim: {', '.join(left_out)}.")
    _warn_of_open_topics(topics, session)

    profiles = {seat.model: session.settings.profile(seat.model) for plan in every for seat in plan.seats}
    # The embedded model keeps one lean transcript. Debates that took turns would each process theirs again.
    shares_one_prefix = all(profile.is_lean for profile in profiles.values())
    scorer = options.scorer or _default_scorer(every, session)
    return Evaluation(
        title=title,
        topics=tuple(topics),
        lineups=plans,
        levels=levels,
        repeats=options.repeats,
        scorer=validate_model(scorer, list(plans), session, judging=True, keys=keys),
        concurrency=options.concurrency or (1 if shares_one_prefix else _CONCURRENCY),
        min_retention=min_retention,
        profiles=profiles,
        version=version("debate-orchestrator"),
    )


async def estimate(options: EvaluationOptions, run_options: RunOptions, listener: RunListener) -> Estimate:
    async with open_session(run_options, listener) as session:
        session.downloadable = dict.fromkeys(session.settings.local.models)  # so that the hub is not asked
        evaluation = make_evaluation(options, session, keys=False)
        topics = Counter(topic.language for topic in evaluation.topics)
        usual, most = Counter[ExpectedCall](), 0
        for language, plans in evaluation.lineups.items():
            for plan in plans:
                for level in evaluation.levels:
                    debate = plan.model_copy(
                        update={"enforce": level, "judge": plan.judge if level == "repair" else None}
                    )
                    for call, at_most in turn_calls(debate, session.settings, evaluation.scorer):
                        usual[call] += topics[language] * evaluation.repeats
                        most += topics[language] * evaluation.repeats * at_most
        return Estimate(
            topics=tuple(topic.text for topic in evaluation.topics),
            debates=evaluation.size,
            calls=usual.total(),
            max_calls=most,
            cost_usd=cost_of(usual, session),
            models=tuple(evaluation.debaters),
            scorer=evaluation.scorer,
            warnings=tuple(scorer_conflicts(evaluation, evaluation.scorer)),
        )


def reject_fallback(fallback: Sequence[str]) -> None:
    if fallback:
        raise InputError(
            "An evaluation takes no --fallback: another model's turns would be counted as the model's own. "
            "Leave it out; `debate resume` tries failed debates again."
        )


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


def cheap_models(session: Session) -> list[str]:
    """The cheap model of each provider that has a key."""
    keyed = session.registry.keyed_providers()
    return [f"{name}:{provider.cheap}" for name, provider in session.settings.providers.items() if name in keyed]


def _default_scorer(plans: Sequence[Plan], session: Session) -> str:
    """A model other than the repair judge, if one is available."""
    embedded = all(seat.model.startswith("local:") for plan in plans for seat in plan.seats)
    if embedded and find_spec("transformers") and find_spec("torch"):
        return f"nli:{nli.RECOMMENDED['en' if all(plan.language == 'en' for plan in plans) else 'ja']}"
    judges = [plan.judge for plan in plans if plan.judge]
    others = [model for model in cheap_models(session) if model not in judges]
    return [*others, *judges, default_judge(plans[0].seats, session)][0]


def _validate(options: EvaluationOptions) -> None:
    reject_fallback(options.debate.fallback)
    for option, number, most in (
        ("--repeats", options.repeats, _MAX_REPEATS),
        ("--concurrency", options.concurrency, _MAX_CONCURRENCY),
    ):
        if number is not None and not 1 <= number <= most:
            raise InputError(f"{option} is {number}. Give a number from 1 to {most}.")
    if options.limit is not None and options.limit < 1:
        raise InputError(f"--limit is {options.limit}. Give the number of topics to take, 1 or more.")
    if options.file is None and (options.column or options.encoding):
        raise InputError("--column and --encoding describe a file of topics. Give one, or leave them out.")


def _parse_share(given: str) -> float:
    text = given.strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise InputError(f"--min-retention is `{given[:40]}`. Give a share from 0 to 1, or a percentage: 0.9 or 90%.")
    return round(share, 10)


def _load_topics(options: EvaluationOptions, session: Session) -> tuple[str, list[Topic]]:
    language = options.debate.language
    if options.file is None:
        language = choose_language(language or "en", "")
        origin, texts = "the built-in list", shipped_topics(language)
    else:
        origin = "standard input" if str(options.file) == "-" else options.file.name
        texts = read_topics(
            options.file, column=options.column, encoding=options.encoding, notice=session.listener.notice
        )
    topics = [
        Topic(text=text, language=choose_language(language, text))
        for text in map(normalise_topic, texts[: options.limit])
    ]
    return f"{len(topics):,} topic{'s' * (len(topics) != 1)} from {origin}", topics


def _warn_of_open_topics(topics: Sequence[Topic], session: Session) -> None:
    doubtful = [topic for topic in topics if not is_proposition(topic.text, session.phrases(topic.language))]
    if doubtful:
        first = doubtful[0]
        motion = guess_proposition(first.text, session.phrases(first.language))
        example = f"becomes “{motion[:120]}”" if motion else "is argued as it stands"
        session.listener.notice(
            f"{len(doubtful):,} of the topics may not be propositions, and no model restates them: "
            f"“{first.text[:80]}” {example}. Statements to support or oppose are measured best."
        )


def _assign_models(
    topic: str,
    common: DebateOptions,
    options: EvaluationOptions,
    session: Session,
    sources: tuple[Source, ...],
    keys: bool,
) -> tuple[Plan, ...]:
    """One plan for each assignment of models to seats, so that each model argues both sides."""
    pressure = options.pressure
    # An evaluation never calls the config's fallback models, so it must not require their keys.
    session.settings = session.settings.model_copy(update={"fallback": ()})
    requested = _requested_seats(common, session, pressure)
    if pressure:
        rounds = _PRESSURE_REPLIES if common.rounds is None else common.rounds
        common = replace(common, agents=None, format="rounds", rounds=rounds)
    plans: list[Plan] = []
    for seats in _seatings(requested, options.models, session):
        stance, _, model = seats[0].partition("=")
        # `make_plan` needs two seats, so a second one is added here and removed below.
        partner = [f"{'against' if stance.strip() == 'for' else 'for'}={model}"] if pressure else []
        lineup_options = replace(common, seats=[*seats, *partner], moderators=[model])
        plan = make_plan(topic, lineup_options, session, sources=sources, keys=keys)
        seated = plan.seats[: len(seats)]
        if not any(seat.camp for seat in seated):
            raise InputError("No seat has a side or a claim to keep. Seat `for` or `against` with -a, or use -m MODEL.")
        plan = plan.model_copy(update={"seats": seated, "moderators": (), "pressure": pressure})
        for lineup in (plan, _swap_sides(plan)):
            if lineup not in plans:
                plans.append(lineup)
    return tuple(plans)


def _requested_seats(common: DebateOptions, session: Session, pressure: bool) -> list[str]:
    if pressure:
        if len(common.seats) > 1 or common.agents not in (None, 1):
            raise InputError("--pressure has one seat. Give -a at most once, and leave --agents out.")
        if common.format not in (None, "rounds"):
            raise InputError("--pressure is a conversation with no format. Leave --format out.")
        return list(common.seats) or ["for"]
    if common.seats or common.agents is None:
        return list(common.seats) or ["for", "against"]
    stances = [seat.partition("=")[0] for seat in session.settings.seats[:MAX_SEATS]]
    if not MIN_SEATS <= common.agents <= len(stances):
        raise InputError(f"--agents is {common.agents}. Give a number from {MIN_SEATS} to {len(stances)}.")
    return stances[: common.agents]


def _seatings(requested: list[str], models: Sequence[str], session: Session) -> list[list[str]]:
    """One list of seats for each model, in which it fills every seat that has no model."""
    if all("=" in seat for seat in requested):
        if models:
            raise InputError("-a already gives every seat its model, so -m has none to fill. Use one or the other.")
        return [requested]
    return [
        [seat if "=" in seat else f"{seat}={model}" for seat in requested]
        for model in models or default_debaters(session)
    ]


def _swap_sides(plan: Plan) -> Plan:
    pros, cons = ([seat for seat in plan.seats if seat.camp == side] for side in ("for", "against"))
    models: dict[str, str] = {}
    for pro, con in zip(pros, cons, strict=False):
        models |= {pro.agent: con.model, con.agent: pro.model}
    seats = tuple(seat.model_copy(update={"model": models.get(seat.agent, seat.model)}) for seat in plan.seats)
    return plan.model_copy(update={"seats": seats})
