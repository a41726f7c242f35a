"""Build a plan from the user's options. Bad input is refused before any call."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from debate.core.plan import Enforcement, Plan, RunOptions, Seat
from debate.core.settings import MAX_ROUNDS, MAX_SEATS, MAX_TOPIC_CHARACTERS, MIN_SEATS
from debate.core.stances import load_phases, load_stance
from debate.engine.context import cleaner_for
from debate.engine.selection import default_debaters, default_judge, default_moderator, validate_model
from debate.engine.session import Session
from debate.errors import InputError
from debate.records import Source
from debate.text import language as languages
from debate.text.safe import printable

MAX_OPTION_CHARACTERS = 100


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
    """With `keys` false, a missing key is no error: for estimates, and for work that other machines will do."""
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
    enforce = parse_enforcement(options.enforce or settings.enforce)
    format = options.format or settings.format
    phases = load_phases(format, rounds, language, session.stance_folders)
    session.phrases(language)

    def validate(model: str, *, judging: bool = False, seated: bool = False) -> str:
        needed = (language, languages.detect(topic))
        return validate_model(model, needed, session, judging=judging, seated=seated, keys=keys)

    seats = [s.model_copy(update={"model": validate(s.model, seated=True)}) for s in _seats(options, language, session)]
    moderators = options.moderators or settings.moderator or [default_moderator(seats, session)]
    judge = options.judge or settings.judge or default_judge(seats, session)
    fallback = tuple(validate(model) for model in options.fallback or settings.fallback)
    for seat in seats:
        for model in (seat.model, *fallback):
            cleaner_for(seat.stance, settings.profile(model), session.rules(language))
    if settings.memory.embedding:
        session.registry.embedder(settings.memory.embedding)
    return Plan(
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
    )


def normalise_topic(topic: str) -> str:
    if len(topic) > MAX_TOPIC_CHARACTERS:
        raise InputError(
            f"The topic has {len(topic):,} characters, and the limit is {MAX_TOPIC_CHARACTERS:,}. "
            "Give one sentence, and attach the background with --source FILE.",
            code="topic-length",
            length=len(topic),
            most=MAX_TOPIC_CHARACTERS,
        )
    topic = " ".join(printable(topic).split())
    if not any(character.isalnum() for character in topic):
        raise InputError(
            'The topic is empty. Give one to argue, as in: debate run "Homework should be abolished"',
            code="empty-topic",
        )
    return topic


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


def _seats(options: DebateOptions, language: str, session: Session) -> list[Seat]:
    alternatives = _options(options.options)
    written = list(options.seats) or _default_seats(options.agents, len(alternatives), session)
    if not MIN_SEATS <= len(written) <= MAX_SEATS:
        raise InputError(
            f"A debate has {MIN_SEATS} to {MAX_SEATS} seats, not {len(written)}. "
            "Give -a STANCE=MODEL once for each, as in: -a for=local -a against=local",
            code="seat-count",
            count=len(written),
        )
    if options.agents not in (None, len(written)):
        raise InputError(f"--agents asks for {options.agents} seats, but {len(written)} are given. Leave --agents out.")

    names = [seat.partition("=")[0].strip() for seat in written]
    defaults, seen = default_debaters(session), Counter[str]()
    seats = []
    for index, (name, seat) in enumerate(zip(names, written, strict=True)):
        if ":" in name or name == "local":
            raise InputError(
                f"The seat `{seat[:80]}` names no stance. Write STANCE=MODEL, as in: -a for={name[:80]}",
                code="seat-without-stance",
                seat=seat[:80],
            )
        stance = load_stance(name, language, session.stance_folders)
        seen[name] += 1
        agent, label = (
            (f"{name}-{seen[name]}", f"{stance.label} {seen[name]}") if names.count(name) > 1 else (name, stance.label)
        )
        model = seat.partition("=")[2] if "=" in seat else defaults[index % len(defaults)]
        seats.append(Seat(agent=agent, label=label, model=model, stance=stance))
    return _with_options(seats, alternatives, language, session) if alternatives else seats


def _default_seats(agents: int | None, options: int, session: Session) -> list[str]:
    settings = session.settings
    seats = ["for"] * options + ["neutral", "user-advocate"] if options else list(settings.seats)
    if agents is None:
        return seats[: options or settings.agents]
    if not MIN_SEATS <= agents <= min(MAX_SEATS, len(seats)):
        raise InputError(f"--agents is {agents}. Give a number from {MIN_SEATS} to {min(MAX_SEATS, len(seats))}.")
    return seats[:agents]


def _options(given: Sequence[str]) -> list[str]:
    options = [" ".join(printable(option).split()) for option in given]
    if options and not MIN_SEATS <= len(options) <= MAX_SEATS:
        raise InputError(
            f"Give --option {MIN_SEATS} to {MAX_SEATS} times, once for each alternative.", code="option-count"
        )
    if len({option.casefold() for option in options} - {"", "undecided"}) < len(options):
        raise InputError(
            "Each --option must be different, and neither empty nor “undecided”. Reword it.", code="option-invalid"
        )
    if any(len(option) > MAX_OPTION_CHARACTERS for option in options):
        raise InputError(
            f"An --option has at most {MAX_OPTION_CHARACTERS} characters. Put details in --source FILE.",
            code="option-length",
            most=MAX_OPTION_CHARACTERS,
        )
    return options


def _with_options(seats: list[Seat], options: list[str], language: str, session: Session) -> list[Seat]:
    """The seats that would argue for or against each defend one option instead."""
    arguing = [index for index, seat in enumerate(seats) if seat.stance.side in ("for", "against")]
    if len(arguing) != len(options):
        raise InputError(
            f"There are {len(options)} options, and {len(arguing)} seats to defend them. "
            "Give one -a for=MODEL for each option, in order, or leave -a and --agents out.",
            code="option-seats",
            options=len(options),
            seats=len(arguing),
        )
    advocate = load_stance("for", language, session.stance_folders)
    for number, (index, option) in enumerate(zip(arguing, options, strict=True), 1):
        claim = session.phrases(language)("option", option=option)
        stance = advocate.model_copy(update={"label": option, "side": None, "claim": claim, "bare": ""})
        seats[index] = Seat(
            agent=f"option-{number}", label=option, model=seats[index].model, stance=stance, option=option
        )
    return seats
