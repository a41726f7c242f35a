"""Build a plan from the user's options. Bad input is refused before any call."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from debate.core.config.settings import (
    MAX_CONTEXT_CHARACTERS,
    MAX_ROUNDS,
    MAX_TOPIC_CHARACTERS,
    MAX_WORDS,
    MIN_WORDS,
    SEARXNG,
)
from debate.core.config.stances import load_phases
from debate.core.plan import Enforcement, Plan, RunOptions
from debate.engine.context import cleaner_for
from debate.engine.memory.embeddings import embedding_model
from debate.engine.planning.seating import make_seats, tidy_line
from debate.engine.planning.selection import default_judge, default_moderator, validate_model
from debate.engine.research.web import search_service
from debate.engine.session import Session
from debate.errors import InputError
from debate.records import Source
from debate.text import language as languages
from debate.text.redaction import without_secrets
from debate.text.safe import printable

_DEBATE_FORMAT, _PANEL_FORMAT = "rounds", "panel"


@dataclass(frozen=True, kw_only=True)
class DebateOptions:
    """The options of one debate. Empty ones come from the config."""

    seats: Sequence[str] = ()
    """Each is STANCE=MODEL, or a stance alone."""
    agents: int | None = None
    rounds: int | None = None
    moderators: Sequence[str] = ()
    judge: str | None = None
    enforce: str | None = None
    fallback: Sequence[str] = ()
    language: str | None = None
    format: str | None = None
    options: Sequence[str] = ()
    personas: Sequence[str] = ()
    """Each is NAME: BRIEF."""
    context: str | None = None
    words: int | None = None
    as_worded: bool = False
    """See `Plan.as_worded`."""
    web: bool = False


def make_run_options(
    *, config: Path | None = None, out: Path | None = None, use_cache: bool = True, budget_usd: float | None = None
) -> RunOptions:
    if budget_usd is not None and not (math.isfinite(budget_usd) and budget_usd >= 0):
        raise InputError(f"--budget is {budget_usd}. Give an amount in US dollars, such as 0.50.")
    try:
        folder = Path.cwd()
    except FileNotFoundError:
        raise InputError("The current folder no longer exists. Change to another one.") from None
    return RunOptions(
        folder=str(folder),
        config=str(config.expanduser().absolute()) if config else None,
        out=str(out.expanduser().absolute()) if out else None,
        use_cache=use_cache,
        budget_usd=budget_usd,
    )


def make_plan(
    topic: str, options: DebateOptions, session: Session, *, sources: tuple[Source, ...] = (), keys: bool = True
) -> Plan:
    """Build and check the plan. This uses neither the history nor a model, so it can run in a thread.

    With `keys` false, a missing key is no error: for estimates, and for work that other machines will do.
    """
    settings = session.settings
    topic = normalise_topic(topic)
    language = choose_language(options.language, topic)
    rounds = settings.rounds if options.rounds is None else options.rounds
    if not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(
            f"--rounds is {rounds}. Give a number from 1 to {MAX_ROUNDS}; one to five is usual.",
            code="rounds-range",
            rounds=rounds,
            most=MAX_ROUNDS,
        )
    if options.words is not None and not MIN_WORDS <= options.words <= MAX_WORDS:
        raise InputError(f"--words is {options.words}. Give a number from {MIN_WORDS} to {MAX_WORDS}.")
    context = background_text(options.context, "--context")
    enforce = parse_enforcement(options.enforce or settings.enforce)
    format = options.format or settings.format
    phases = load_phases(format, rounds, language, session.stance_folders)
    session.phrases(language)

    def validate(model: str, *, judging: bool = False, seated: bool = False) -> str:
        needed = (language, languages.detect(topic))
        return validate_model(model, needed, session, judging=judging, seated=seated, keys=keys)

    seats = make_seats(
        options.seats,
        session,
        language=language,
        agents=options.agents,
        options=options.options,
        personas=options.personas,
        as_worded=options.as_worded,
    )
    seats = [seat.model_copy(update={"model": validate(seat.model, seated=True)}) for seat in seats]
    moderators = options.moderators or settings.moderator or [default_moderator(seats, session)]
    judge = options.judge or settings.judge or default_judge(seats, session)
    fallback = tuple(validate(model) for model in options.fallback or settings.fallback)
    for seat in seats:
        for model in (seat.model, *fallback):
            cleaner_for(seat.stance, session.registry.spec(model).profile(), session.rules(language))
    if embedding := embedding_model(settings.memory.embedding, ()):
        session.registry.embedder(embedding)
    plan = Plan(
        topic=topic,
        language=language,
        seats=tuple(seats),
        format=format,
        phases=phases,
        enforce=enforce,
        repairs=settings.repairs,
        context_rounds=settings.context.rounds,
        context_tokens=settings.context.tokens,
        judge=None if judge == "off" else validate(judge, judging=True),
        moderators=tuple(dict.fromkeys(validate(model) for model in moderators)),
        fallback=fallback,
        sources=sources,
        memory_tokens=settings.memory.tokens,
        context=context,
        words=options.words,
        as_worded=options.as_worded,
        default_seats=not options.seats,
        web=options.web,
    )
    if plan.web:
        require_search(plan, session, keys=keys)
    if plan.is_panel and any(seat.stance.persona for seat in seats) and format == _DEBATE_FORMAT and not options.format:
        phases = load_phases(_PANEL_FORMAT, rounds, language, session.stance_folders)
        return plan.model_copy(update={"format": _PANEL_FORMAT, "phases": phases})
    return plan


def require_search(plan: Plan, session: Session, *, keys: bool = True) -> None:
    if (service := search_service(plan.models, session.settings, keys=keys)) != SEARXNG:
        validate_model(service, (), session, keys=keys)


def normalise_topic(topic: str) -> str:
    if len(topic) > MAX_TOPIC_CHARACTERS:
        raise InputError(
            f"The topic has {len(topic):,} characters, and the limit is {MAX_TOPIC_CHARACTERS:,}. "
            "Give one sentence, and attach the background with --source FILE.",
            code="topic-length",
            length=len(topic),
            most=MAX_TOPIC_CHARACTERS,
        )
    topic = tidy_line(topic)
    if not any(character.isalnum() for character in topic):
        raise InputError(
            'The topic is empty. Give one to argue, as in: debate run "Homework should be abolished"',
            code="empty-topic",
        )
    return topic


def background_text(text: str | None, option: str) -> str | None:
    """The text of `option`, which goes into every prompt. None if it is blank."""
    if text and len(text) > MAX_CONTEXT_CHARACTERS:
        raise InputError(
            f"{option} has {len(text):,} characters, and the limit is {MAX_CONTEXT_CHARACTERS:,}. "
            "Keep the main facts, and attach the rest with --source FILE.",
            code="text-length",
            most=MAX_CONTEXT_CHARACTERS,
        )
    return without_secrets(printable(text or "")).strip() or None


def choose_language(given: str | None, topic: str) -> str:
    if given is None:
        return languages.detect(topic)
    if code := languages.code_of(given):
        return code
    raise InputError(
        f"Unknown language `{given[:40]}`. Give a two-letter code or an English name, such as fr or French."
    )


def parse_enforcement(level: str) -> Enforcement:
    if level not in get_args(Enforcement):
        raise InputError(f"Unknown enforcement level `{level[:40]}`. Choose from {', '.join(get_args(Enforcement))}.")
    return cast(Enforcement, level)
