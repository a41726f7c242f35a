"""The routes for debates and the history. Routes and fields may be added, but never removed.

Routes that only read the history are synchronous. They run in threads, each with its own database connection, so a
long report does not block the debates.
"""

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
from debate.app.web.runner import Runner, RunnerDep, stream_events
from debate.core.events import Status
from debate.core.files import home
from debate.core.history import History, HistoryEntry, Kind
from debate.core.result import Result, to_result
from debate.core.settings import MAX_SEATS
from debate.core.stances import load_stance, names_in
from debate.engine.planning import DebateOptions
from debate.engine.selection import default_debaters, listed_models, require_permitted
from debate.engine.session import Session
from debate.errors import InputError
from debate.evaluation.plan import EvaluationResult, StoredEvaluation
from debate.records import Record
from debate.text.safe import one_line, printable

router = APIRouter()
_NOT_FOUND, _BAD_INPUT = 4404, 4422
_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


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


class Upload(Body):
    name: Name
    content: str
    """The file's bytes, in base64."""

    def decode(self) -> tuple[str, bytes]:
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


class ResumeRequest(Body):
    budget: Dollars | None = None


class TurnRequest(Body):
    agent: Name
    round: int
    text: Annotated[str, Field(max_length=50_000)]


class DebateId(Record):
    id: str


class ListedRun(Record):
    id: str
    kind: Kind
    status: Status
    topic: str
    created: datetime


class _Markdown(Response):
    media_type = "text/markdown"


class _Png(Response):
    media_type = "image/png"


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
    )


@router.post("/debates")
async def start_debate(body: NewDebate, runner: RunnerDep) -> DebateId:
    """Start a debate. It runs whether or not a client is connected."""
    settings, seats = runner.session.settings, body.agents or ()
    require_permitted([*(seat.partition("=")[2] for seat in seats), body.moderator, body.judge], settings)
    limit = settings.web.max_rounds
    if body.rounds and body.rounds > limit:
        raise InputError(f"This server allows at most {limit} rounds. Ask for fewer, or raise `web.max_rounds`.")
    debate_options = DebateOptions(
        seats=seats,
        rounds=body.rounds or min(settings.rounds, limit),
        moderators=[body.moderator] if body.moderator else (),
        judge=body.judge,
        format=body.format,
        options=body.options or (),
    )
    files = [upload.decode() for upload in body.sources or ()]
    return DebateId(id=await runner.start(body.topic, debate_options, files, body.budget))


@router.post("/debates/{id}/stop")
async def stop_debate(id: str, runner: RunnerDep) -> DebateId:
    """Interrupt a debate. Its finished turns are kept."""
    await runner.stop(entry := _find(id, runner))
    return DebateId(id=entry.id)


@router.post("/debates/{id}/resume")
async def resume_debate(id: str, runner: RunnerDep, body: ResumeRequest | None = None) -> DebateId:
    """Resume a stopped debate. Finished turns are not paid for again."""
    await runner.resume(entry := _find(id, runner), body.budget if body else None)
    return DebateId(id=entry.id)


@router.post("/debates/{id}/turns")
async def take_turn(id: str, body: TurnRequest, runner: RunnerDep) -> DebateId:
    """Submit a human participant's turn."""
    entry = _find(id, runner)
    if not (text := printable(body.text).strip()):
        raise InputError("The turn is empty. Write something, or stop the debate.")
    if not ((live := runner.live(entry.id)) and live.submit(body.agent, body.round, text)):
        raise HTTPException(409, "The debate is not waiting for that turn. Wait for it, or resume the debate.")
    return DebateId(id=entry.id)


@router.websocket("/debates/{id}/events")
async def follow_debate(socket: WebSocket, id: str, runner: RunnerDep, after: str = "0") -> None:
    await socket.accept()  # a browser sees the close code only if the socket was accepted first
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
            group.start_soon(_send_events, socket, entry.id, int(after), runner)
            # While a debate is idle, only reading detects that the client has disconnected.
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
            group.cancel_scope.cancel()


@router.get("/debates")
def list_debates(q: str = "") -> list[ListedRun]:
    """Debates and evaluations whose topic or id holds every word of `q`, newest first."""
    words = _normalise(q).split()
    with closing(History(home())) as history:
        found = [each for each in history.entries() if all(w in _normalise(f"{each.id} {each.topic}") for w in words)]
    return [ListedRun.model_validate(entry, from_attributes=True) for entry in found]


@router.get("/debates/{id}")
def get_debate(id: str) -> Result | EvaluationResult:
    """A debate, or an evaluation's figures, as `debate show --json` prints them."""
    with _open_entry(id) as (entry, history):
        if entry.kind == "debate":
            return to_result(public_debate(entry.id, history))
    from debate.evaluation.running import look_up

    return public(look_up(entry.id))


@router.get("/debates/{id}/report.html", response_class=HTMLResponse)
def get_html_report(id: str) -> Response:
    """A debate's report so far, as one self-contained page."""
    with _open_entry(id) as (entry, history):
        if entry.kind != "debate":
            raise HTTPException(404, f"{entry.id} is an evaluation, whose report is Markdown. Ask for report.md.")
        page = report.html(public_debate(entry.id, history))
    return HTMLResponse(page, headers={"content-security-policy": _REPORT_POLICY})


@router.get("/debates/{id}/report.md", response_class=_Markdown)
def get_markdown_report(id: str) -> Response:
    """The report of a debate or an evaluation."""
    with _open_entry(id) as (entry, history):
        if entry.kind == "debate":
            text = report.markdown(public_debate(entry.id, history))
        else:
            text = without_paths(_report_file(entry, "report.md", history).decode(errors="replace"))
    return _Markdown(text, headers={"content-disposition": f'attachment; filename="{entry.kind}-{entry.id}.md"'})


@router.get("/debates/{id}/charts/{name}", response_class=_Png)
def get_chart(id: str, name: Literal["retention.png", "rounds.png"]) -> Response:
    """A chart of an evaluation's newest report."""
    with _open_entry(id) as (entry, history):
        return _Png(_report_file(entry, name, history))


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
            if not model.startswith("nli:") and without_paths(model) == model:
                usable.append(model)
    return usable


def _default_seats(session: Session) -> list[str]:
    seats = zip(session.settings.seats[:MAX_SEATS], cycle(default_debaters(session)))
    written = [seat if "=" in seat else f"{seat}={model}" for seat, model in seats]
    return [seat if without_paths(seat) == seat else seat.partition("=")[0] for seat in written]


def _find(id: str, runner: Runner) -> HistoryEntry:
    with or_not_found():
        return runner.session.history.find(id)


async def _send_events(socket: WebSocket, id: str, after: int, runner: Runner) -> None:
    with suppress(WebSocketDisconnect):
        async with aclosing(stream_events(id, after, runner)) as messages:
            async for message in messages:
                await socket.send_text(json.dumps(message))
        await socket.close()


@contextmanager
def _open_entry(id: str) -> Iterator[tuple[HistoryEntry, History]]:
    with closing(History(home())) as history:
        with or_not_found():
            entry = history.find(id)
        yield entry, history


def _report_file(entry: HistoryEntry, name: str, history: History) -> bytes:
    """A file from the folder of an evaluation's newest report."""
    with or_not_found():
        path = StoredEvaluation.find(entry.id, history).report
    if path:
        with suppress(OSError):
            return Path(path).with_name(name).read_bytes()
    raise HTTPException(404, f"{entry.id} has no {name}. To finish it and write its report: debate resume {entry.id}")


def _normalise(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
