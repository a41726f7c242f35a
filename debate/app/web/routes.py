"""The routes for debates and the history. Routes and fields are only ever added."""

import base64
import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import aclosing, closing, contextmanager, suppress
from datetime import datetime
from itertools import cycle
from pathlib import Path
from typing import Annotated, Literal

import anyio
from fastapi import APIRouter, HTTPException, WebSocket, WebSocketDisconnect
from fastapi.responses import HTMLResponse, Response
from pydantic import Field

from debate import report
from debate.app.web.guard import Body, Dollars, Name, or_not_found, public, public_debate, without_paths
from debate.app.web.runner import Runner, TheRunner, stream_events
from debate.core.events import Status
from debate.core.files import home
from debate.core.history import History, HistoryEntry, Kind
from debate.core.settings import MAX_SEATS
from debate.core.stances import load_stance, names_in
from debate.core.state import Result, to_result
from debate.engine.planning import DebateOptions, default_debaters, listed_models, require_permitted
from debate.engine.session import Session
from debate.errors import InputError
from debate.evaluation.plan import EvaluationResult, StoredEvaluation
from debate.records import Record
from debate.text.safe import one_line, printable

# What a form can offer.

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


@router.get("/choices")
def get_choices(runner: TheRunner) -> Choices:
    """The stances, formats, usable models, defaults and limits."""
    session = runner.session
    settings = session.settings
    return Choices(
        stances=_stances(session),
        formats=names_in([folder / "formats" for folder in session.stance_folders]),
        models=_models(session),
        defaults=Defaults(
            seats=_seats(session),
            agents=settings.agents,
            rounds=min(settings.rounds, settings.web.max_rounds),
            format=settings.format,
        ),
        limits=FormLimits(rounds=settings.web.max_rounds, body_bytes=settings.web.max_body_bytes),
    )


def _stances(session: Session) -> list[StanceChoice]:
    folders, stances = session.stance_folders, []
    seated = [seat.partition("=")[0].strip() for seat in session.settings.seats]
    for name in dict.fromkeys((*seated, *names_in(folders))):
        with suppress(InputError):  # one broken file must not empty the form; `debate doctor` names it
            label = {language: load_stance(name, language, folders).label for language in ("en", "ja")}
            stances.append(StanceChoice(name=name, label=label))
    return stances


def _models(session: Session) -> list[str]:
    providers = session.settings.providers.items()
    named = [f"{name}:{model}" for name, provider in providers for model in (provider.default, provider.cheap)]
    usable = []
    for model in dict.fromkeys((*named, *listed_models(session.settings))):
        with suppress(InputError):
            session.registry.require_key(model)
            if not model.startswith("nli:") and without_paths(model) == model:
                usable.append(model)
    return usable


def _seats(session: Session) -> list[str]:
    seats = zip(session.settings.seats[:MAX_SEATS], cycle(default_debaters(session)))
    written = [seat if "=" in seat else f"{seat}={model}" for seat, model in seats]
    return [seat if without_paths(seat) == seat else seat.partition("=")[0] for seat in written]


# Start, stop and resume debates, and speak in them.


class Upload(Body):
    name: Name
    content: str
    """The file's bytes, in base64."""

    def decoded(self) -> tuple[str, bytes]:
        name = one_line(self.name)
        if not name.strip(".") or "/" in name or "\\" in name:
            raise InputError("A source's `name` is empty or a path. Give the file's name alone, such as memo.pdf.")
        try:
            return name, base64.b64decode("".join(self.content.split()), validate=True)
        except ValueError:
            raise InputError(f"The `content` of {name} is not base64. Encode the file's bytes.") from None


class NewDebate(Body):
    """What is absent or null comes from the server's config."""

    topic: str
    agents: Annotated[list[Name], Field(max_length=MAX_SEATS)] | None = None
    """Each is STANCE=MODEL, or a stance alone."""
    rounds: Annotated[int, Field(ge=1)] | None = None
    moderator: Name | None = None
    judge: Name | None = None
    """A model, or `off`."""
    format: Name | None = None
    options: Annotated[list[Name], Field(max_length=MAX_SEATS)] | None = None
    budget: Dollars | None = None
    sources: Annotated[list[Upload], Field(max_length=20)] | None = None


class Resumption(Body):
    budget: Dollars | None = None


class Speech(Body):
    agent: Name
    round: int
    text: Annotated[str, Field(max_length=50_000)]


class Accepted(Record):
    id: str


@router.post("/debates")
async def start_debate(body: NewDebate, runner: TheRunner) -> Accepted:
    """Start a debate. It goes on whether or not anyone listens."""
    settings, seats = runner.session.settings, body.agents or ()
    require_permitted([*(seat.partition("=")[2] for seat in seats), body.moderator, body.judge], settings)
    most = settings.web.max_rounds
    if body.rounds and body.rounds > most:
        raise InputError(f"This server holds at most {most} rounds. Ask for fewer, or raise `web.max_rounds`.")
    debate_options = DebateOptions(
        seats=seats,
        rounds=body.rounds or min(settings.rounds, most),
        moderators=[body.moderator] if body.moderator else (),
        judge=body.judge,
        format=body.format,
        options=body.options or (),
    )
    files = [upload.decoded() for upload in body.sources or ()]
    return Accepted(id=await runner.start(body.topic, debate_options, files, body.budget))


@router.post("/debates/{id}/stop")
async def stop_debate(id: str, runner: TheRunner) -> Accepted:
    """Interrupt a debate. Its finished turns are kept."""
    await runner.stop(entry := _find(id, runner))
    return Accepted(id=entry.id)


@router.post("/debates/{id}/resume")
async def resume_debate(id: str, runner: TheRunner, body: Resumption | None = None) -> Accepted:
    """Go on with a stopped debate, paying for no finished turn again."""
    await runner.resume(entry := _find(id, runner), body.budget if body else None)
    return Accepted(id=entry.id)


@router.post("/debates/{id}/turns")
async def take_turn(id: str, body: Speech, runner: TheRunner) -> Accepted:
    """Speak in a person's seat."""
    entry = _find(id, runner)
    if not (text := printable(body.text).strip()):
        raise InputError("The turn is empty. Write something, or stop the debate.")
    if not ((live := runner.live(entry.id)) and live.say(body.agent, body.round, text)):
        raise HTTPException(409, "The debate is not waiting for that turn. Wait for it, or resume the debate.")
    return Accepted(id=entry.id)


def _find(id: str, runner: Runner) -> HistoryEntry:
    with or_not_found():
        return runner.session.history.find(id)


# Follow a debate over a WebSocket.

_NOT_FOUND, _BAD_INPUT = 4404, 4422


@router.websocket("/debates/{id}/events")
async def follow_debate(socket: WebSocket, id: str, runner: TheRunner, after: str = "0") -> None:
    await socket.accept()  # a browser learns why it was refused only from the code of an open socket
    try:
        entry = runner.session.history.find(id)
    except InputError:
        entry = None
    if not entry or entry.kind != "debate":
        await socket.close(_NOT_FOUND, "No debate has this id. GET /api/debates lists them.")
    elif not re.fullmatch(r"[0-9]{1,15}", after):
        await socket.close(_BAD_INPUT, "`after` is no number. Give the last `seq` that you saw, or 0.")
    else:
        async with anyio.create_task_group() as group:
            group.start_soon(_tell, socket, entry.id, int(after), runner)
            # Only reading shows that a listener has left a debate in which nothing happens.
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
            group.cancel_scope.cancel()


async def _tell(socket: WebSocket, id: str, after: int, runner: Runner) -> None:
    with suppress(WebSocketDisconnect):
        async with aclosing(stream_events(id, after, runner)) as messages:
            async for message in messages:
                await socket.send_text(json.dumps(message))
        await socket.close()


# Read the history. These routes run in threads, each with its own connection, so a long report stalls no debate.

_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


class ListedRun(Record):
    id: str
    kind: Kind
    status: Status
    topic: str
    created: datetime


class _Markdown(Response):
    media_type = "text/markdown"


class _Picture(Response):
    media_type = "image/png"


@router.get("/debates")
def list_debates(q: str = "") -> list[ListedRun]:
    """Debates and evaluations whose topic or id holds every word of `q`, newest first."""
    words = _folded(q).split()
    with closing(History(home())) as history:
        found = [each for each in history.entries() if all(w in _folded(f"{each.id} {each.topic}") for w in words)]
    return [ListedRun.model_validate(entry, from_attributes=True) for entry in found]


@router.get("/debates/{id}")
def get_debate(id: str) -> Result | EvaluationResult:
    """A debate, or an evaluation's figures, as `debate show --json` prints them."""
    with _found(id) as (entry, history):
        if entry.kind == "debate":
            return to_result(public_debate(entry.id, history))
    from debate.evaluation.running import look_up

    return public(look_up(entry.id))


@router.get("/debates/{id}/report.html", response_class=HTMLResponse)
def get_html_report(id: str) -> Response:
    """A debate's report so far, as one self-contained page."""
    with _found(id) as (entry, history):
        if entry.kind != "debate":
            raise HTTPException(404, f"{entry.id} is an evaluation, whose report is Markdown. Ask for report.md.")
        page = report.html(public_debate(entry.id, history))
    return HTMLResponse(page, headers={"content-security-policy": _REPORT_POLICY})


@router.get("/debates/{id}/report.md", response_class=_Markdown)
def get_markdown_report(id: str) -> Response:
    """The report of a debate or an evaluation."""
    with _found(id) as (entry, history):
        if entry.kind == "debate":
            text = report.markdown(public_debate(entry.id, history))
        else:
            text = without_paths(_published(entry, "report.md", history).decode(errors="replace"))
    return _Markdown(text, headers={"content-disposition": f'attachment; filename="{entry.kind}-{entry.id}.md"'})


@router.get("/debates/{id}/charts/{name}", response_class=_Picture)
def get_chart(id: str, name: Literal["retention.png", "rounds.png"]) -> Response:
    """A chart of an evaluation's newest report."""
    with _found(id) as (entry, history):
        return _Picture(_published(entry, name, history))


@contextmanager
def _found(id: str) -> Iterator[tuple[HistoryEntry, History]]:
    with closing(History(home())) as history:
        with or_not_found():
            entry = history.find(id)
        yield entry, history


def _published(entry: HistoryEntry, name: str, history: History) -> bytes:
    """A file from the folder of an evaluation's newest report."""
    with or_not_found():
        path = StoredEvaluation.find(entry.id, history).report
    if path:
        with suppress(OSError):
            return Path(path).with_name(name).read_bytes()
    raise HTTPException(404, f"{entry.id} has no {name}. To finish it and write its report: debate resume {entry.id}")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
