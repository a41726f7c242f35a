"""The route that tells the form what it may offer."""

from contextlib import suppress
from itertools import cycle
from pathlib import Path

from fastapi import APIRouter

from debate.app.web.runner import RunnerDep
from debate.core.config.settings import MAX_SEATS
from debate.core.config.stances import load_stance, names_in
from debate.core.model_name import ModelName
from debate.engine.planning.disclosure import search_destination
from debate.engine.planning.selection import default_debaters, listed_models
from debate.engine.research.web import search_service
from debate.engine.session import Session
from debate.errors import InputError
from debate.records import Record

router = APIRouter()


class StanceChoice(Record):
    name: str
    label: dict[str, str]


class Defaults(Record):
    seats: list[str]
    agents: int
    rounds: int
    format: str


class FormLimits(Record):
    rounds: int
    body_bytes: int


class Choices(Record):
    stances: list[StanceChoice]
    formats: list[str]
    models: list[str]
    defaults: Defaults
    limits: FormLimits
    search: str | None
    """Where the searches of `web` go with the default seats. None if the server has no way to search."""


@router.get("/choices")
def get_choices(runner: RunnerDep) -> Choices:
    """The stances, formats, usable models, defaults and limits."""
    session = runner.session
    settings = session.settings
    return Choices(
        stances=_stance_choices(session),
        formats=names_in([folder / "formats" for folder in session.stance_folders]),
        models=_model_choices(session),
        defaults=Defaults(
            seats=_default_seats(session),
            agents=settings.agents,
            rounds=min(settings.rounds, settings.web.max_rounds),
            format=settings.format,
        ),
        limits=FormLimits(rounds=settings.web.max_rounds, body_bytes=settings.web.max_body_bytes),
        search=_search(session),
    )


def _search(session: Session) -> str | None:
    models = [seat.partition("=")[2] for seat in _default_seats(session)]
    with suppress(InputError):
        return search_destination(search_service(models, session.settings), session)
    return None


def _stance_choices(session: Session) -> list[StanceChoice]:
    folders, stances = session.stance_folders, []
    seated = [seat.partition("=")[0].strip() for seat in session.settings.seats]
    for name in dict.fromkeys((*seated, *names_in(folders))):
        with suppress(InputError):  # one broken file must not empty the form; `debate doctor` names it
            label = {language: load_stance(name, language, folders).label for language in ("en", "ja")}
            stances.append(StanceChoice(name=name, label=label))
    return stances


def _model_choices(session: Session) -> list[str]:
    providers = session.settings.providers.items()
    named = [f"{name}:{model}" for name, provider in providers for model in (provider.default, provider.cheap)]
    usable = []
    for model in dict.fromkeys((*named, *listed_models(session.settings))):
        with suppress(InputError):
            session.registry.require_key(model)
            if session.registry.spec(model).kind != "classifier" and not _names_path(model):
                usable.append(model)
    return usable


def _default_seats(session: Session) -> list[str]:
    seats = zip(session.settings.seats[:MAX_SEATS], cycle(default_debaters(session)))
    written = [seat if "=" in seat else f"{seat}={model}" for seat, model in seats]
    return [seat.partition("=")[0] if _names_path(seat.partition("=")[2]) else seat for seat in written]


def _names_path(model: str) -> bool:
    return bool(Path(ModelName(model).id).root)
