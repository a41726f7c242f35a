"""Plan an evaluation of retention, and the parts that every evaluation's plan has."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from debate.core.config.settings import extend_config
from debate.core.plan import Plan
from debate.documents.sources import read_sources
from debate.engine.motion import guess_proposition, is_proposition
from debate.engine.planning.planning import choose_language, normalise_topic
from debate.engine.planning.selection import validate_model
from debate.engine.session import Session
from debate.errors import InputError
from debate.evaluation.options import EvaluationOptions
from debate.evaluation.plan import EvaluationPlan, Lineups, Topic, Variant
from debate.evaluation.planning.lineups import make_lineups
from debate.evaluation.planning.roles import default_scorer, independent_moderator
from debate.evaluation.results import DEFAULT_VARIANT
from debate.evaluation.snapshot import ConfigSnapshot
from debate.models.spec import ModelSpec

NO_RIVALS = "--verdicts needs different models on the two sides. Add --opponent MODEL, or a second -m."
_CONCURRENCY = 8
_SHARED_SETTINGS = ("limits", "cache", "prices", "local", "web", "enforce", "moderator", "agents")
"""A variant cannot change these."""


def variant_sessions(options: EvaluationOptions, session: Session) -> dict[str, Session]:
    return {DEFAULT_VARIANT: session} | {
        name: session.with_config(extend_config(session.config, path, session.listener.notice, keep=_SHARED_SETTINGS))
        for name, path in options.variant_paths.items()
    }


def common_fields(
    options: EvaluationOptions, sessions: Mapping[str, Session], lineups: Mapping[str, Lineups], *, keys: bool
) -> dict[str, Any]:
    """Of an `EvaluationPlan`. `sessions` and `lineups` are by variant."""
    session, languages = sessions[DEFAULT_VARIANT], list(lineups[DEFAULT_VARIANT])
    seats = [seat for plan in _plans(lineups) for seat in plan.seats]
    profiles = {seat.model: ModelSpec(seat.model, session.settings).profile() for seat in seats}
    # The embedded model keeps one lean transcript. Debates that took turns would each process theirs again.
    shares_one_prefix = all(profile.lean for profile in profiles.values())
    return {
        "name": options.name,
        "lineups": lineups[DEFAULT_VARIANT],
        "variants": {
            name: Variant(config=ConfigSnapshot.of(each.config, without=_SHARED_SETTINGS), lineups=lineups[name])
            for name, each in sessions.items()
            if name != DEFAULT_VARIANT
        },
        "repeats": options.repeats,
        "opponent": options.opponent and validate_model(options.opponent, languages, session, keys=keys),
        "concurrency": options.concurrency or (1 if shares_one_prefix else _CONCURRENCY),
        "profiles": profiles,
        "version": version("debate-orchestrator"),
    }


def plan_retention(
    texts: Sequence[str], origin: str, options: EvaluationOptions, sessions: Mapping[str, Session], *, keys: bool
) -> EvaluationPlan:
    session = sessions[DEFAULT_VARIANT]
    notice, levels, min_retention = session.listener.notice, options.enforcement_levels("off,repair"), options.min_share
    if options.protocols is not None:
        raise InputError(
            f"--protocol compares ways to answer questions, and {origin} has no `answer` column. "
            "Give a file with the columns `question` and `answer`, or leave --protocol out."
        )
    if options.debate.moderators and not options.verdicts:
        notice("--moderator is ignored: an evaluation has no verdict without --verdicts.")
    if "repair" not in levels:
        if options.debate.judge not in (None, "off"):
            notice("--judge is ignored: only the level `repair` has a judge. Use --scorer for the model that measures.")
        options = replace(options, debate=replace(options.debate, judge="off"))

    topics = [
        Topic(text=text, language=choose_language(options.debate.language, text))
        for text in map(normalise_topic, texts[: options.limit])
    ]
    sources = read_sources(options.sources, notice=notice)
    lineups = {name: make_lineups(topics, options, each, keys=keys) for name, each in sessions.items()}
    every = _plans(lineups)
    if left_out := dict.fromkeys(seat.agent for plan in every for seat in plan.seats if not seat.camp):
        notice(f"Left out of retention, because they have no side or claim: {', '.join(left_out)}.")
    _warn_of_open_topics(topics, session)

    def validate(model: str, *, judging: bool = False) -> str:
        return validate_model(model, list(lineups[DEFAULT_VARIANT]), session, judging=judging, keys=keys)

    scorer = validate(options.scorer or default_scorer(every, session), judging=True)
    evaluation = EvaluationPlan(
        **common_fields(options, sessions, lineups, keys=keys),
        title=f"{len(topics):,} topic{'s' * (len(topics) != 1)} from {origin}",
        topics=tuple(topics),
        levels=levels,
        scorer=scorer,
        moderators=tuple(dict.fromkeys(map(validate, _moderators(options, every, scorer, session)))),
        sources=sources,
        min_retention=min_retention,
    )
    if options.verdicts and not any(map(evaluation.has_verdict, every)):
        raise InputError(NO_RIVALS)
    return evaluation


def _plans(lineups: Mapping[str, Lineups]) -> list[Plan]:
    return [plan for variant in lineups.values() for plans in variant.values() for plan in plans]


def _moderators(options: EvaluationOptions, plans: Sequence[Plan], scorer: str, session: Session) -> Sequence[str]:
    if not options.verdicts:
        return ()
    return options.debate.moderators or session.settings.moderator or [independent_moderator(plans, scorer, session)]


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
