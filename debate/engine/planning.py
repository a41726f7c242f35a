"""Build a plan from the user's options. Bad input is refused before any call."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from debate.core.plan import HUMAN, Enforcement, Plan, RunOptions, Seat
from debate.core.settings import MAX_ROUNDS, MAX_SEATS, MAX_TOPIC_CHARACTERS, MIN_SEATS, Settings
from debate.core.stances import load_phases, load_stance
from debate.engine.context import cleaner_for
from debate.engine.session import Session
from debate.errors import InputError, UnknownModelError
from debate.models import download
from debate.records import Source
from debate.text import language as languages
from debate.text.safe import printable

# Choose the models that the user did not name, and vet the ones that they did.


def default_debaters(session: Session) -> list[str]:
    """Each provider that has a key, to be taken in turn; with none, the embedded model."""
    keyed = session.registry.keyed_providers()
    providers = session.settings.providers.items()
    return [f"{name}:{provider.default}" for name, provider in providers if name in keyed] or ["local"]


def default_moderator(seats: Sequence[Seat], session: Session) -> str:
    """From a service that already hears the debate, and if possible one that argues no side of it."""
    used = {seat.model.partition(":")[0] for seat in seats}
    arguing = {seat.model.partition(":")[0] for seat in seats if seat.camp}
    providers = [(name, provider) for name, provider in session.settings.providers.items() if name in used]
    choices = [f"{name}:{provider.default}" for name, provider in sorted(providers, key=lambda p: p[0] in arguing)]
    return choices[0] if choices else _first_model(seats) or default_debaters(session)[0]


def default_judge(seats: Sequence[Seat], session: Session) -> str:
    """A cheap model from a service that already hears the debate, so a local debate stays local."""
    used = {seat.model.partition(":")[0] for seat in seats}
    cheap = (f"{name}:{provider.cheap}" for name, provider in session.settings.providers.items() if name in used)
    return next(cheap, _first_model(seats) or "off")  # people's turns are not judged


def cheap_model_for(model: str, session: Session) -> str:
    """The cheap model of the same service, so that no second service hears the text; failing that, `model`."""
    providers = session.settings.providers.items()
    return next((f"{name}:{provider.cheap}" for name, provider in providers if model.startswith(f"{name}:")), model)


def human_seats(plan: Plan) -> list[Seat]:
    return [seat for seat in plan.seats if seat.model == HUMAN]


def require_human(session: Session) -> None:
    if not session.listener.has_human:
        raise InputError(
            "`human` needs a person, so only `debate run`, `debate resume` and the web page can seat one. "
            "Use those, or seat a model."
        )


def validate_model(
    model: str,
    needed: Sequence[str],
    session: Session,
    *,
    judging: bool = False,
    seated: bool = False,
    keys: bool = True,
) -> str:
    """The full name of `model`, which must be well formed, write the `needed` languages and have its key."""
    model = model.strip()
    if model == HUMAN:
        if not seated:
            raise InputError(
                "`human` can only take a seat, as in: debate run TOPIC -a for=human -a against=local. "
                "To moderate, judge, score, coach or stand in, name a model."
            )
        require_human(session)
        return model
    if model.startswith("nli:"):
        if not judging or model == "nli:":
            raise InputError(f"`{model}` cannot be used here. nli:HUB_REPO is a classifier, for --judge or --scorer.")
        return model
    if model == "local":
        model = f"local:{_default_embedded(needed, session)}"
    elif (
        model.startswith("local:") and (path := Path(model.removeprefix("local:")).expanduser()).parts and _exists(path)
    ):
        model = f"local:{path.absolute()}"  # so that it resumes from any folder
    if missing := _unwritten(model, needed, session):
        raise _cannot_write(model, missing)
    session.registry.get(model)
    if keys:
        session.registry.require_key(model)
    if session.run_options.budget_usd is not None and session.registry.price(model, 1, 1) is None:
        raise InputError(
            f"The price of {model} is unknown, so --budget cannot be kept. Add it under `prices` in config.yaml.",
            code="unknown-price",
            model=model,
        )
    return model


def _first_model(seats: Sequence[Seat]) -> str | None:
    return next((seat.model for seat in seats if seat.model != HUMAN), None)


def _default_embedded(needed: Sequence[str], session: Session) -> str:
    listed = session.settings.local.models
    able = [name for name in listed if not _unwritten(f"local:{name}", needed, session)]
    if ready := next((name for name in able if download.is_downloaded(name)), None):
        return ready
    problems = []
    for name in able:
        if name not in session.downloadable:
            try:
                download.list_hub_files(name)
                session.downloadable[name] = None
            except UnknownModelError as error:
                session.downloadable[name] = str(error)
                session.listener.notice(f"{name} cannot be downloaded at the moment.")
        if (problem := session.downloadable[name]) is None:
            return name
        problems.append(problem)
    if len(able) < len(listed):
        unable = next(f"local:{name}" for name in listed if name not in able)
        raise _cannot_write(unable, _unwritten(unable, needed, session), problems)
    raise InputError("\n".join(problems))


def _unwritten(model: str, needed: Sequence[str], session: Session) -> str:
    """The first of the `needed` languages that the model lacks, or nothing."""
    written = session.settings.profile(model).languages
    return next((language for language in needed if written is not None and language not in written), "")


def _cannot_write(model: str, language: str, others: Sequence[str] = ()) -> InputError:
    """`others` says why the models that could write it are unavailable."""
    also = "".join(f"\n{problem}" for problem in others)
    return InputError(
        f"{model} cannot write {languages.name(language)}. Set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, "
        "or name a multilingual model such as local:Qwen/Qwen3-4B-GGUF or ollama:qwen3 with -a STANCE=MODEL "
        f"(for the coach, --model).{also}",
        code="unsupported-language",
        model=model,
        language=languages.name(language),
        others=also,
    )


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except (OSError, ValueError):
        return False


# Which models a web request or an assistant may name. They have less say than the person who started the server.

# A model's name becomes part of an address at its service, so it must not lead elsewhere.
_PLAIN = re.compile(r"(?!.*(?:\.\.|//|:/))[\w.:/@+-]{0,200}")


def configured_models(settings: Settings) -> list[str]:
    seated = (seat.partition("=")[2] for seat in settings.seats)
    named = (*seated, *(settings.moderator or ()), settings.judge, *settings.fallback)
    return [model.strip() for model in named if model and model not in ("off", HUMAN)]


def listed_models(settings: Settings) -> list[str]:
    return ["local", *(f"local:{name}" for name in settings.local.models), *configured_models(settings)]


def require_permitted(models: Iterable[str | None], settings: Settings) -> None:
    for model in (model.strip() for model in models if model):
        if model in listed_models(settings):
            continue
        if model.startswith(("local:", "nli:")):
            raise InputError(
                "A request can name only the local models and classifiers that the server's config lists. "
                "Use `local`, or add the model there: under `local.models`, or as the `judge`."
            )
        if not _PLAIN.fullmatch(model):
            raise InputError("A model's name holds an address, a path or a stray character. Write SERVICE:NAME.")


# Turn what the user asked for into a plan, refusing bad input before anything is paid for.

MAX_OPTION_CHARACTERS = 100


@dataclass(frozen=True, kw_only=True)
class DebateOptions:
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
    topic: str, debate_options: DebateOptions, session: Session, *, sources: tuple[Source, ...] = (), keys: bool = True
) -> Plan:
    """With `keys` false, a missing key is no error: for estimates, and for work that other machines will do."""
    settings = session.settings
    topic = normalise_topic(topic)
    language = choose_language(debate_options.language, topic)
    rounds = settings.rounds if debate_options.rounds is None else debate_options.rounds
    if not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(
            f"--rounds is {rounds}. Give a number from 1 to {MAX_ROUNDS}; one to five is usual.",
            code="rounds-range",
            rounds=rounds,
            most=MAX_ROUNDS,
        )
    enforce = parse_enforcement(debate_options.enforce or settings.enforce)
    format = debate_options.format or settings.format
    phases = load_phases(format, rounds, language, session.stance_folders)
    session.phrases(language)

    def vet(model: str, *, judging: bool = False, seated: bool = False) -> str:
        needed = (language, languages.detect(topic))
        return validate_model(model, needed, session, judging=judging, seated=seated, keys=keys)

    seats = [
        s.model_copy(update={"model": vet(s.model, seated=True)}) for s in _seats(debate_options, language, session)
    ]
    moderators = debate_options.moderators or settings.moderator or [default_moderator(seats, session)]
    judge = debate_options.judge or settings.judge or default_judge(seats, session)
    fallback = tuple(vet(model) for model in debate_options.fallback or settings.fallback)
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
        judge=None if judge == "off" else vet(judge, judging=True),
        moderators=tuple(dict.fromkeys(vet(model) for model in moderators)),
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


def _seats(debate_options: DebateOptions, language: str, session: Session) -> list[Seat]:
    options = _options(debate_options.options)
    written = list(debate_options.seats) or _default_seats(debate_options.agents, len(options), session)
    if not MIN_SEATS <= len(written) <= MAX_SEATS:
        raise InputError(
            f"A debate has {MIN_SEATS} to {MAX_SEATS} seats, not {len(written)}. "
            "Give -a STANCE=MODEL once for each, as in: -a for=local -a against=local",
            code="seat-count",
            count=len(written),
        )
    if debate_options.agents not in (None, len(written)):
        raise InputError(
            f"--agents asks for {debate_options.agents} seats, but {len(written)} are given. Leave --agents out."
        )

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
    return _with_options(seats, options, language, session) if options else seats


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
