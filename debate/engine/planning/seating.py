"""Build a debate's seats from stances, options and personas."""

import re
from collections import Counter
from collections.abc import Sequence

from debate.core.config.settings import MAX_OPTION_CHARACTERS, MAX_SEATS, MIN_SEATS
from debate.core.config.stances import load_stance
from debate.core.model_name import EMBEDDED
from debate.core.plan import Seat, Stance
from debate.engine.options import answer_claim, option_seat
from debate.engine.planning.selection import default_debaters
from debate.engine.session import Session
from debate.errors import InputError
from debate.text.redaction import without_secrets
from debate.text.safe import one_line, printable

MAX_NAME_CHARACTERS = 40
MAX_BRIEF_CHARACTERS = 1000

# Results use these words for a side, for the moderator and for seats that share a stance.
_RESERVED_NAME = re.compile(r"(?i)for|against|undecided|moderator|.*-\d")
_PERSONA_EXAMPLE = '--persona "CFO: guards the cash"'


def make_seats(
    written: Sequence[str],
    session: Session,
    *,
    language: str,
    agents: int | None,
    options: Sequence[str],
    personas: Sequence[str],
    as_worded: bool,
) -> list[Seat]:
    """`written` are STANCE=MODEL or NAME=MODEL. The personas sit after the stances."""
    alternatives, advisers = _options(options), _personas(personas, language, session)
    chosen = [seat for seat in written if _name(seat).casefold() in advisers]
    models = {_name(seat).casefold(): seat for seat in chosen}
    if len(models) < len(chosen):
        raise InputError("-a names one persona twice. Give each persona one model.")
    stances = [seat for seat in written if seat not in chosen]
    if not stances and (alternatives or not advisers):
        stances = _default_seats(None if advisers else agents, len(alternatives), session)
    written = [*stances, *(models.get(key, stance.name) for key, stance in advisers.items())]
    if not MIN_SEATS <= len(written) <= MAX_SEATS:
        fix = "Give -a STANCE=MODEL once for each, as in: -a for=local -a against=local"
        raise InputError(
            f"A debate has {MIN_SEATS} to {MAX_SEATS} seats, not {len(written)}. "
            + ("Each --persona, --option and -a STANCE is one seat: add or remove some." if advisers else fix),
            code="seat-count",
            count=len(written),
        )
    if agents not in (None, len(written)):
        raise InputError(f"--agents asks for {agents} seats, but {len(written)} are given. Leave --agents out.")

    names = [_name(seat) for seat in written]
    defaults, seen = default_debaters(session), Counter[str]()
    seats = []
    for index, (name, seat) in enumerate(zip(names, written, strict=True)):
        stance = advisers.get(name.casefold()) or _stance(name, seat, language, session)
        seen[name] += 1
        suffix = seen[name] if names.count(name) > 1 else None
        agent, label = (f"{name}-{suffix}", f"{stance.label} {suffix}") if suffix else (stance.name, stance.label)
        model = seat.partition("=")[2] if "=" in seat else defaults[index % len(defaults)]
        seats.append(Seat(agent=agent, label=label, model=model, stance=stance))
    return _with_options(seats, alternatives, language, session, as_worded) if alternatives else seats


def tidy_line(text: str) -> str:
    """A topic or an option as it is stored: on one line, and without secrets."""
    return one_line(without_secrets(printable(text)))


def are_distinct_outcomes(options: Sequence[str]) -> bool:
    """Results name an outcome by its option, so none may be empty or `undecided`."""
    return len({option.casefold() for option in options} - {"", "undecided"}) == len(options)


def _name(seat: str) -> str:
    return seat.partition("=")[0].strip()


def _stance(name: str, seat: str, language: str, session: Session) -> Stance:
    if ":" in name or name == EMBEDDED:
        raise InputError(
            f"The seat `{seat[:80]}` names no stance. Write STANCE=MODEL, as in: -a for={name[:80]}",
            code="seat-without-stance",
            seat=seat[:80],
        )
    return load_stance(name, language, session.stance_folders)


def _personas(given: Sequence[str], language: str, session: Session) -> dict[str, Stance]:
    """Each adviser's stance, by its name in lower case."""
    phrases, stances = session.phrases(language), {}
    for text in (one_line(without_secrets(each)) for each in given):
        name, brief = (part.strip() for part in [*re.split("[:：]", text, maxsplit=1), ""][:2])
        if not (name and brief):
            raise InputError(
                f"The persona `{text[:80]}` needs a name, a colon and a brief, as in: {_PERSONA_EXAMPLE}",
                code="persona",
            )
        if len(name) > MAX_NAME_CHARACTERS or len(brief) > MAX_BRIEF_CHARACTERS:
            raise InputError(
                f"A persona's name has at most {MAX_NAME_CHARACTERS} characters, and its brief "
                f"{MAX_BRIEF_CHARACTERS:,}. Shorten `{name[:40]}`, and give the background with --context.",
                code="persona",
            )
        if "=" in name or _RESERVED_NAME.fullmatch(name):
            raise InputError(
                f"A persona cannot be named `{name}`. Name it by its role, as in: {_PERSONA_EXAMPLE}", code="persona"
            )
        if name.casefold() in stances:
            raise InputError(f"Two personas are named `{name}`. Give each its own name.", code="persona")
        role = phrases("persona", brief=brief.rstrip(".。"))
        stances[name.casefold()] = Stance(
            name=name,
            label=name,
            persona=brief,
            bare=role,
            brief=role,
            rules=(phrases("persona-rule"),),
            cleaning=("abstraction",),
        )
    return stances


def _default_seats(agents: int | None, options: int, session: Session) -> list[str]:
    settings = session.settings
    seats = ["for"] * options + ["neutral", "user-advocate"] if options else list(settings.seats)
    if agents is None:
        return seats[: options or settings.agents]
    if not MIN_SEATS <= agents <= min(MAX_SEATS, len(seats)):
        raise InputError(f"--agents is {agents}. Give a number from {MIN_SEATS} to {min(MAX_SEATS, len(seats))}.")
    return seats[:agents]


def _options(given: Sequence[str]) -> list[str]:
    options = list(map(tidy_line, given))
    if options and not MIN_SEATS <= len(options) <= MAX_SEATS:
        raise InputError(
            f"Give --option {MIN_SEATS} to {MAX_SEATS} times, once for each alternative.", code="option-count"
        )
    if not are_distinct_outcomes(options):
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


def _with_options(
    seats: list[Seat], options: list[str], language: str, session: Session, as_worded: bool
) -> list[Seat]:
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
    advocate, phrases = load_stance("for", language, session.stance_folders), session.phrases(language)
    for number, (index, option) in enumerate(zip(arguing, options, strict=True), 1):
        is_answer = as_worded or option.endswith((".", "。"))
        claim = answer_claim(option, phrases) if is_answer else phrases("option", option=option)
        seats[index] = option_seat(number, option, seats[index].model, advocate, claim)
    return seats
