"""Build an evaluation's plan from the user's options, and estimate its cost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

from debate.core.history import History
from debate.core.plan import Plan, RunOptions
from debate.core.settings import extend_config
from debate.documents.sources import read_sources
from debate.engine.log import RunListener
from debate.engine.motion import guess_proposition, is_proposition
from debate.engine.planning.disclosure import destinations, disclosure
from debate.engine.planning.estimate import ExpectedCall, ballot_calls, cost_of, turn_calls
from debate.engine.planning.planning import choose_language, normalise_topic
from debate.engine.planning.selection import validate_model
from debate.engine.session import Session, open_session
from debate.errors import InputError
from debate.evaluation.options import EvaluationOptions
from debate.evaluation.plan import EvaluationPlan, Topic, Variant
from debate.evaluation.planning.lineups import make_lineups
from debate.evaluation.planning.provenance import unchanged_variants
from debate.evaluation.planning.roles import conflicts, default_moderator, default_scorer
from debate.evaluation.results import DEFAULT_VARIANT
from debate.evaluation.snapshot import ConfigSnapshot
from debate.inputs.topics import read_topics, shipped_topics
from debate.models.spec import ModelSpec
from debate.records import Record

_CONCURRENCY = 8
_SHARED_SETTINGS = ("limits", "cache", "prices", "local", "web", "enforce", "moderator", "agents")
"""A variant cannot change these."""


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


def make_evaluation(
    options: EvaluationOptions, session: Session, *, keys: bool = True
) -> tuple[EvaluationPlan, dict[str, Session]]:
    """The plan, and a session for each variant. With `keys` false, a missing key is no error."""
    notice, levels, min_retention = session.listener.notice, options.enforcement_levels, options.min_share
    if options.name:
        _require_unused(options.name, session.history)
    if options.debate.moderators and not options.verdicts:
        notice("--moderator is ignored: an evaluation has no verdict without --verdicts.")
    if "repair" not in levels:
        if options.debate.judge not in (None, "off"):
            notice("--judge is ignored: only the level `repair` has a judge. Use --scorer for the model that measures.")
        options = replace(options, debate=replace(options.debate, judge="off"))

    title, topics = _load_topics(options, session)
    sources = read_sources(options.sources, notice=notice)
    sessions = {DEFAULT_VARIANT: session} | {
        name: session.with_config(extend_config(session.config, path, notice, keep=_SHARED_SETTINGS))
        for name, path in options.variant_paths.items()
    }
    lineups = {name: make_lineups(topics, options, each, keys=keys) for name, each in sessions.items()}
    every = [plan for variant in lineups.values() for plans in variant.values() for plan in plans]
    if left_out := dict.fromkeys(seat.agent for plan in every for seat in plan.seats if not seat.camp):
        notice(f"Left out of retention, because they have no side or claim: {', '.join(left_out)}.")
    _warn_of_open_topics(topics, session)

    def validate(model: str, *, judging: bool = False) -> str:
        return validate_model(model, list(lineups[DEFAULT_VARIANT]), session, judging=judging, keys=keys)

    profiles = {seat.model: ModelSpec(seat.model, session.settings).profile() for plan in every for seat in plan.seats}
    # The embedded model keeps one lean transcript. Debates that took turns would each process theirs again.
    shares_one_prefix = all(profile.lean for profile in profiles.values())
    scorer = validate(options.scorer or default_scorer(every, session), judging=True)
    evaluation = EvaluationPlan(
        title=title,
        name=options.name,
        topics=tuple(topics),
        lineups=lineups[DEFAULT_VARIANT],
        variants={
            name: Variant(config=ConfigSnapshot.of(each.config, without=_SHARED_SETTINGS), lineups=lineups[name])
            for name, each in sessions.items()
            if name != DEFAULT_VARIANT
        },
        levels=levels,
        repeats=options.repeats,
        scorer=scorer,
        opponent=options.opponent and validate(options.opponent),
        moderators=tuple(dict.fromkeys(map(validate, _moderators(options, every, scorer, session)))),
        sources=sources,
        concurrency=options.concurrency or (1 if shares_one_prefix else _CONCURRENCY),
        min_retention=min_retention,
        profiles=profiles,
        version=version("debate-orchestrator"),
    )
    if options.verdicts and not any(map(evaluation.has_verdict, every)):
        raise InputError("--verdicts needs different models on the two sides. Add --opponent MODEL, or a second -m.")
    if sources:
        notice(disclosure(sources, destinations([*evaluation.models, scorer], session), "en"))
    for name in unchanged_variants(evaluation, sessions):
        notice(f"The variant {name} has the same set-up as the default. Check its keys, and its profiles' `models`.")
    return evaluation, sessions


async def estimate(options: EvaluationOptions, run_options: RunOptions, listener: RunListener) -> Estimate:
    async with open_session(run_options, listener) as session:
        session.downloadable = dict.fromkeys(session.settings.local.models)  # so that the hub is not asked
        evaluation, sessions = make_evaluation(options, session, keys=False)
        usual, most = Counter[ExpectedCall](), 0
        for language, topics in Counter(topic.language for topic in evaluation.topics).items():
            for variant, _, bare in evaluation.debates_on(language):
                plan, settings = bare.model_copy(update={"sources": evaluation.sources}), sessions[variant].settings
                calls = list(turn_calls(plan, settings, evaluation.scorer))
                if evaluation.has_verdict(plan):
                    calls += [(call, 1) for call in ballot_calls(plan, evaluation.moderators, settings)]
                for call, at_most in calls:
                    usual[call] += topics * evaluation.repeats
                    most += topics * evaluation.repeats * at_most
        return Estimate(
            topics=tuple(topic.text for topic in evaluation.topics),
            debates=evaluation.size,
            calls=usual.total(),
            max_calls=most,
            cost_usd=cost_of(usual, session),
            models=tuple(evaluation.debaters),
            scorer=evaluation.scorer,
            warnings=tuple(conflicts(evaluation, evaluation.scorer)),
        )


def _require_unused(name: str, history: History) -> None:
    if taken := next((entry for entry in history.search(name) if entry.name == name), None):
        raise InputError(
            f"The evaluation {taken.id} is already named {name}. Choose another --name, "
            f"go on with that one (debate resume {name}), or erase it (debate delete {name})."
        )


def _moderators(options: EvaluationOptions, plans: Sequence[Plan], scorer: str, session: Session) -> Sequence[str]:
    if not options.verdicts:
        return ()
    return options.debate.moderators or session.settings.moderator or [default_moderator(plans, scorer, session)]


def _load_topics(options: EvaluationOptions, session: Session) -> tuple[str, list[Topic]]:
    language = options.debate.language
    if options.topics is not None:
        origin, texts = "Python", list(dict.fromkeys(options.topics))
        if not texts:
            raise InputError("The list of topics is empty. Give at least one, or None for the built-in list.")
    elif options.file is None:
        language = choose_language(language or "en", "")
        origin, texts = "the built-in list", list(shipped_topics(language))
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
