"""Plan an evaluation of accuracy."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from debate.core.config.settings import MAX_CONTEXT_CHARACTERS, MAX_OPTION_CHARACTERS, MAX_SEATS, MAX_TOPIC_CHARACTERS
from debate.core.plan import Plan
from debate.engine.options import answer_claim
from debate.engine.planning.planning import background_text, choose_language, normalise_topic
from debate.engine.planning.seating import are_distinct_outcomes, tidy_line
from debate.engine.planning.selection import default_moderator, validate_model
from debate.engine.session import Session
from debate.errors import InputError
from debate.evaluation.accuracy.documents import Documents
from debate.evaluation.options import EvaluationOptions
from debate.evaluation.plan import AccuracyPlan, Lineups, Question
from debate.evaluation.planning.lineups import make_lineups
from debate.evaluation.planning.planning import NO_RIVALS, common_fields
from debate.evaluation.planning.provenance import digest
from debate.evaluation.report.formatting import plural
from debate.evaluation.results import DEFAULT_VARIANT
from debate.inputs.questions import QuestionRow
from debate.text.redaction import without_secrets


def plan_accuracy(
    rows: Sequence[QuestionRow], origin: str, options: EvaluationOptions, sessions: Mapping[str, Session], *, keys: bool
) -> AccuracyPlan:
    session, rows = sessions[DEFAULT_VARIANT], rows[: options.limit]
    notice, protocols = session.listener.notice, options.chosen_protocols
    levels = options.enforcement_levels(session.settings.enforce)
    _check_options(options, origin, session)
    has_judge = "repair" in levels and "debate" in protocols
    if not has_judge and options.debate.judge not in (None, "off"):
        notice("--judge is ignored: only a debate at the level `repair` has a judge.")
    common = replace(options.debate, as_worded=True, judge=options.debate.judge if has_judge else "off")
    options = replace(options, debate=common)

    documents, questions = Documents(options, notice), []
    for row in rows:
        try:
            questions.append(_question(row, common.language, documents, sessions))
        except InputError as error:
            raise InputError(f"{row.where}: {error}", code=error.code, **error.facts) from None
    if outside := documents.outside:
        notice(f"{origin} names {plural(len(outside), 'document')} outside its own folder, such as {outside[0]}.")
    lineups = {name: _lineups(questions, options, each, keys) for name, each in sessions.items()}
    evaluation = AccuracyPlan(
        **common_fields(options, sessions, lineups, keys=keys),
        title=f"{plural(len(questions), 'question')} from {origin}",
        topics=tuple(questions),
        protocols=protocols,
        levels=levels,
        sources=documents.sources,
    )
    if options.verdicts and not any(len(plan.sided_models) > 1 for plan in evaluation.plans):
        raise InputError(NO_RIVALS)
    _check_seats(evaluation.plans[0], rows)
    return evaluation


def _check_options(options: EvaluationOptions, origin: str, session: Session) -> None:
    common = options.debate
    for flag, value in (
        ("--pressure", options.pressure),
        ("--scorer", options.scorer),
        ("--min-retention", options.min_retention),
    ):
        if value:
            raise InputError(
                f"{flag} is for stance retention, but the `answer` column of {origin} makes this measure accuracy. "
                f"Leave {flag} out, or rename that column."
            )
    if "debate" in options.chosen_protocols:
        return
    if options.verdicts or options.opponent:
        raise InputError("--verdicts and --opponent need debates. Add `debate` to --protocol, or leave them out.")
    unused = {"--enforce": options.levels, "--format": common.format, "-m": common.moderators and options.models}
    if "vote" not in options.chosen_protocols:  # a vote costs as much as the debate would
        unused |= {"--rounds": str(common.rounds or ""), "--agents": str(common.agents or "")}
    for flag in (flag for flag, value in unused.items() if value):
        session.listener.notice(f"{flag} is ignored: without the protocol `debate`, only the moderator is asked.")


def _question(
    row: QuestionRow, language: str | None, documents: Documents, sessions: Mapping[str, Session]
) -> Question:
    for name, text, most in (
        ("the question", row.text, MAX_TOPIC_CHARACTERS),
        ("the context", row.context, MAX_CONTEXT_CHARACTERS),
        *(("an option", option, MAX_OPTION_CHARACTERS) for option in row.options),
    ):
        if len(text) > most:
            raise InputError(
                f"{name} has {len(text):,} characters, and the limit is {most:,}. "
                "Move the details to a file, and name that under `sources`."
            )
    if len(row.options) > MAX_SEATS:
        raise InputError(f"there are {len(row.options)} options, and the limit is {MAX_SEATS}. Remove some wrong ones.")
    options = tuple(map(tidy_line, row.options))
    if not are_distinct_outcomes(options):
        raise InputError("each option must be different, and none can be “undecided”. Reword it.")
    text, context, own = normalise_topic(row.text), background_text(row.context, "context"), documents.read(row.sources)
    answer = options[row.options.index(row.answer)] if options else "for" if row.answer == "yes" else "against"
    language = choose_language(language, text)
    return Question(
        text=text,
        language=language,
        id=without_secrets(row.id),
        key=digest(
            [text, answer, sorted(options), context, sorted(digest(each.model_dump()["passages"]) for each in own)]
        ),
        set=without_secrets(row.set),
        answer=answer,
        options=options,
        claims={
            name: tuple(answer_claim(option, session.phrases(language)) for option in options)
            for name, session in sessions.items()
        },
        context=context,
        sources=documents.numbers(own),
    )


def _lineups(questions: Sequence[Question], options: EvaluationOptions, session: Session, keys: bool) -> Lineups:
    """A model that argues every side also moderates. Different models all meet before the same moderator."""
    lineups = make_lineups(questions, replace(options, verdicts=False), session, keys=keys)
    if options.verdicts:
        for language, pairs in make_lineups(questions, options, session, keys=keys).items():
            lineups[language] += tuple(plan for plan in pairs if plan not in lineups[language])

    def with_moderators(plan: Plan) -> Plan:
        moderators, models = options.debate.moderators, plan.sided_models
        if not moderators and len(models) == 1:
            moderators = models
        elif not moderators:
            seats = [seat for each in lineups[plan.language] for seat in each.seats]
            moderators = session.settings.moderator or [default_moderator(seats, session)]
        valid = (validate_model(model, list(lineups), session, keys=keys) for model in moderators)
        return plan.model_copy(update={"moderators": tuple(dict.fromkeys(valid))})

    return {language: tuple(map(with_moderators, plans)) for language, plans in lineups.items()}


def _check_seats(plan: Plan, rows: Sequence[QuestionRow]) -> None:
    if set(plan.camps) != {"for", "against"}:
        raise InputError(
            "A question needs a seat `for` and a seat `against`, and none with a claim of its own. "
            "They also defend its options. Leave -a out, or give: -a for=MODEL -a against=MODEL"
        )
    others = [seat.agent for seat in plan.seats if not seat.camp]
    if crowded := next((row for row in rows if len(row.options) + len(others) > MAX_SEATS), None):
        raise InputError(
            f"{crowded.where}: its {len(crowded.options)} options need a seat each, and a debate has at most "
            f"{MAX_SEATS}, so {others[-1]} has none. Leave out --agents, or that -a."
        )
