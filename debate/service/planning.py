"""Turn what the user asked for into a plan, refusing bad input before anything is paid for."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from debate.conduct.kit import cleaner_for
from debate.config.settings import MAX_ROUNDS, MAX_SEATS, MAX_TOPIC_CHARACTERS, MIN_SEATS
from debate.config.stances import load_phases, load_stance
from debate.errors import InputError
from debate.plan import Enforcement, Plan, Seat, Setup, Source
from debate.service import casting
from debate.service.workspace import Workspace
from debate.text import language as languages
from debate.text.safe import printable

MAX_OPTION_CHARACTERS = 100


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """The choices of one debate. What is left empty comes from the config."""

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


def make_setup(
    *, config: Path | None = None, out: Path | None = None, use_cache: bool = True, budget_usd: float | None = None
) -> Setup:
    if budget_usd is not None and not (math.isfinite(budget_usd) and budget_usd >= 0):
        raise InputError(f"--budget is {budget_usd}. Give an amount in US dollars, such as 0.50.")
    try:
        folder = Path.cwd()
    except FileNotFoundError:
        raise InputError("The current folder no longer exists. Change to another one.") from None
    return Setup(
        folder=str(folder),
        config=str(config.expanduser().absolute()) if config else None,
        out=str(out.expanduser().absolute()) if out else None,
        use_cache=use_cache,
        budget_usd=budget_usd,
    )


def make_plan(
    topic: str, wishes: Wishes, workspace: Workspace, *, sources: tuple[Source, ...] = (), keys: bool = True
) -> Plan:
    """With `keys` false, a missing key is no error: for estimates, and for work that other machines will do."""
    settings = workspace.settings
    topic = tidy_topic(topic)
    language = choose_language(wishes.language, topic)
    rounds = settings.rounds if wishes.rounds is None else wishes.rounds
    if not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(
            f"--rounds is {rounds}. Give a number from 1 to {MAX_ROUNDS}; one to five is usual.",
            code="rounds-range",
            rounds=rounds,
            most=MAX_ROUNDS,
        )
    enforce = enforcement(wishes.enforce or settings.enforce)
    format = wishes.format or settings.format
    phases = load_phases(format, rounds, language, workspace.stance_folders)
    workspace.phrases(language)

    def vet(model: str, *, judging: bool = False, seated: bool = False) -> str:
        needed = (language, languages.detect(topic))
        return casting.vet(model, needed, workspace, judging=judging, seated=seated, keys=keys)

    seats = [s.model_copy(update={"model": vet(s.model, seated=True)}) for s in _seats(wishes, language, workspace)]
    moderators = wishes.moderators or settings.moderator or [casting.default_moderator(seats, workspace)]
    judge = wishes.judge or settings.judge or casting.default_judge(seats, workspace)
    fallback = tuple(vet(model) for model in wishes.fallback or settings.fallback)
    for seat in seats:
        for model in (seat.model, *fallback):
            cleaner_for(seat.stance, settings.profile(model), workspace.rules(language))
    if settings.memory.embedding:
        workspace.pool.embedder(settings.memory.embedding)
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
        judge=None if judge == "off" else vet(judge, judging=True),
        moderators=tuple(dict.fromkeys(vet(model) for model in moderators)),
        fallback=fallback,
        sources=sources,
        memory_tokens=settings.memory.tokens,
    )


def tidy_topic(topic: str) -> str:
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


def enforcement(level: str) -> Enforcement:
    if level not in get_args(Enforcement):
        raise InputError(f"Unknown enforcement level `{level[:40]}`. Choose from {', '.join(get_args(Enforcement))}.")
    return cast(Enforcement, level)


def _seats(wishes: Wishes, language: str, workspace: Workspace) -> list[Seat]:
    options = _options(wishes.options)
    written = list(wishes.seats) or _default_seats(wishes.agents, len(options), workspace)
    if not MIN_SEATS <= len(written) <= MAX_SEATS:
        raise InputError(
            f"A debate has {MIN_SEATS} to {MAX_SEATS} seats, not {len(written)}. "
            "Give -a STANCE=MODEL once for each, as in: -a for=local -a against=local",
            code="seat-count",
            count=len(written),
        )
    if wishes.agents not in (None, len(written)):
        raise InputError(f"--agents asks for {wishes.agents} seats, but {len(written)} are given. Leave --agents out.")

    names = [seat.partition("=")[0].strip() for seat in written]
    defaults, seen = casting.default_debaters(workspace), Counter[str]()
    seats = []
    for index, (name, seat) in enumerate(zip(names, written, strict=True)):
        if ":" in name or name == "local":
            raise InputError(
                f"The seat `{seat[:80]}` names no stance. Write STANCE=MODEL, as in: -a for={name[:80]}",
                code="seat-without-stance",
                seat=seat[:80],
            )
        stance = load_stance(name, language, workspace.stance_folders)
        seen[name] += 1
        agent, label = (
            (f"{name}-{seen[name]}", f"{stance.label} {seen[name]}") if names.count(name) > 1 else (name, stance.label)
        )
        model = seat.partition("=")[2] if "=" in seat else defaults[index % len(defaults)]
        seats.append(Seat(agent=agent, label=label, model=model, stance=stance))
    return _with_options(seats, options, language, workspace) if options else seats


def _default_seats(agents: int | None, options: int, workspace: Workspace) -> list[str]:
    settings = workspace.settings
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


def _with_options(seats: list[Seat], options: list[str], language: str, workspace: Workspace) -> list[Seat]:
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
    advocate = load_stance("for", language, workspace.stance_folders)
    for number, (index, option) in enumerate(zip(arguing, options, strict=True), 1):
        claim = workspace.phrases(language)("option", option=option)
        stance = advocate.model_copy(update={"label": option, "side": None, "claim": claim, "bare": ""})
        seats[index] = Seat(
            agent=f"option-{number}", label=option, model=seats[index].model, stance=stance, option=option
        )
    return seats
