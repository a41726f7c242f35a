"""Read what is to be evaluated, plan the evaluation that suits it, and estimate its cost."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from debate.core.config.settings import Settings
from debate.core.plan import Plan, RunOptions
from debate.core.storage.history import History
from debate.engine.log import RunListener
from debate.engine.planning.disclosure import destinations, disclosure
from debate.engine.planning.estimate import (
    ExpectedCall,
    answer_calls,
    ballot_calls,
    cost_of,
    turn_calls,
    verdict_calls,
)
from debate.engine.planning.planning import choose_language
from debate.engine.session import Session, open_session
from debate.errors import InputError
from debate.evaluation.accuracy.planning import plan_accuracy
from debate.evaluation.options import EvaluationOptions
from debate.evaluation.plan import AccuracyPlan, Case, EvaluationPlan
from debate.evaluation.planning.planning import plan_retention, variant_sessions
from debate.evaluation.planning.provenance import unchanged_variants
from debate.evaluation.planning.roles import conflicts
from debate.evaluation.report.formatting import plural
from debate.evaluation.results import DEFAULT_VARIANT, Protocol
from debate.evaluation.run.executor import sample_count
from debate.inputs.questions import questions_from, read_questions
from debate.inputs.topics import open_topics, read_topics, shipped_topics
from debate.records import Record, Source

_MAX_NAMED_SOURCES = 10


class EvaluationEstimate(Record):
    """`calls` and `cost_usd` assume that no draft is cleaned, repaired or retried, and that nothing is cached."""

    topics: tuple[str, ...]
    answers: tuple[str, ...] | None
    """The known answer to each topic, if the topics are questions."""
    protocols: tuple[Protocol, ...] | None
    debates: int
    cases: int
    """The debates, and the answers without one."""
    calls: int
    max_calls: int
    """If every turn uses all its repairs, and both its versions are scored."""
    cost_usd: float | None
    models: tuple[str, ...]
    scorer: str | None
    warnings: tuple[str, ...]


def make_evaluation(
    options: EvaluationOptions, session: Session, *, keys: bool = True
) -> tuple[EvaluationPlan, dict[str, Session]]:
    """The plan, and a session for each variant. With `keys` false, a missing key is no error."""
    if options.name:
        _require_unused(options.name, session.history)
    sessions = variant_sessions(options, session)
    evaluation = _plan(options, sessions, keys)
    if sources := evaluation.sources:
        if len(sources) > _MAX_NAMED_SOURCES:
            sources = (*sources[:3], Source(name=plural(len(sources) - 3, "more document"), passages=()))
        services = destinations(evaluation.models_with(evaluation.scorer), session)
        session.listener.notice(disclosure(sources, services, "en"))
    for name in unchanged_variants(evaluation, sessions):
        session.listener.notice(
            f"The variant {name} has the same set-up as the default. Check its keys, and its profiles' `models`."
        )
    return evaluation, sessions


async def estimate(options: EvaluationOptions, run_options: RunOptions, listener: RunListener) -> EvaluationEstimate:
    async with open_session(run_options, listener) as session:
        session.downloadable = dict.fromkeys(session.settings.local.models)  # so that the hub is not asked
        evaluation, sessions = make_evaluation(options, session, keys=False)
        # By their documents, since a provider's cache helps only among calls that share them.
        usual: dict[object, Counter[ExpectedCall]] = defaultdict(Counter)
        known: dict[object, list[tuple[ExpectedCall, int]]] = {}
        most = debates = 0
        for case in evaluation.cases():
            plan = case.plan
            sizes = (plan.language, len(plan.seats), plan.context, plan.source_numbers)
            if (kind := (case.variant, case.lineup, case.protocol, plan.enforce, sizes)) not in known:
                known[kind] = list(_calls(case, evaluation, sessions[case.variant].settings))
            usual[plan.source_numbers].update(call for call, _ in known[kind])
            most += sum(at_most for _, at_most in known[kind])
            debates += case.protocol == "debate"
        costs = [cost_of(calls, session) for calls in usual.values()]
        questions = evaluation if isinstance(evaluation, AccuracyPlan) else None
        return EvaluationEstimate(
            topics=tuple(topic.text for topic in evaluation.topics),
            answers=tuple(each.name_of(each.answer) for each in questions.topics) if questions else None,
            protocols=questions.protocols if questions else None,
            debates=debates,
            cases=evaluation.size,
            calls=sum(calls.total() for calls in usual.values()),
            max_calls=most,
            cost_usd=None if None in costs else round(sum(filter(None, costs)), 6),
            models=tuple(evaluation.debaters),
            scorer=evaluation.scorer or None,
            warnings=tuple(conflicts(evaluation, evaluation.scorer)),
        )


def _calls(case: Case, evaluation: EvaluationPlan, settings: Settings) -> Iterator[tuple[ExpectedCall, int]]:
    """Each with the most times that it is sent."""
    plan: Plan = case.plan.with_shared(evaluation.sources)
    yield from turn_calls(plan, settings, evaluation.scorer)
    if not plan.moderators:
        calls = ballot_calls(plan, evaluation.moderators if evaluation.has_verdict(plan) else (), settings)
    elif case.protocol == "debate":
        calls = verdict_calls(plan, settings)
    else:
        calls = answer_calls(plan, settings, samples=sample_count(plan, case.costs_like, settings))
    yield from ((call, 1) for call in calls)


def _plan(options: EvaluationOptions, sessions: Mapping[str, Session], keys: bool) -> EvaluationPlan:
    """Questions with answers measure accuracy, and topics measure retention."""
    notice = sessions[DEFAULT_VARIANT].listener.notice
    if options.questions is not None:
        return plan_accuracy(questions_from(options.questions, notice), "Python", options, sessions, keys=keys)
    if options.topics is not None:
        if not options.topics:
            raise InputError("The list of topics is empty. Give at least one, or None for the built-in list.")
        return plan_retention(list(dict.fromkeys(options.topics)), "Python", options, sessions, keys=keys)
    if options.file is None:
        language = choose_language(options.debate.language or "en", "")
        options = replace(options, debate=replace(options.debate, language=language))
        return plan_retention(shipped_topics(language), "the built-in list", options, sessions, keys=keys)
    origin = "standard input" if options.file == Path("-") else options.file.name
    file = open_topics(options.file, options.encoding)
    if rows := read_questions(file, options.folder, column=options.column, notice=notice):
        return plan_accuracy(rows, origin, options, sessions, keys=keys)
    return plan_retention(read_topics(file, column=options.column, notice=notice), origin, options, sessions, keys=keys)


def _require_unused(name: str, history: History) -> None:
    if taken := next((entry for entry in history.search(name) if entry.name == name), None):
        raise InputError(
            f"The evaluation {taken.id} is already named {name}. Choose another --name, "
            f"go on with that one (debate resume {name}), or erase it (debate delete {name})."
        )
