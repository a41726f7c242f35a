"""The routes that start, follow and carry on debates."""

import base64
import json
import re
from contextlib import aclosing, suppress
from typing import Annotated

import anyio
from fastapi import APIRouter, HTTPException, WebSocket, WebSocketDisconnect
from pydantic import Field

from debate.app.web.guard import Body, Dollars, Name, or_not_found, public
from debate.app.web.live import stream_events
from debate.app.web.runner import DebateEstimate, Runner, RunnerDep
from debate.core.config.settings import MAX_SEATS, MAX_WORDS, MIN_WORDS, Settings
from debate.core.result import Answer
from debate.core.storage.history import HistoryEntry
from debate.engine.planning.planning import DebateOptions
from debate.engine.planning.selection import require_permitted
from debate.errors import InputError
from debate.records import Record
from debate.text.safe import one_line, printable

router = APIRouter()
_NOT_FOUND, _BAD_INPUT = 4404, 4422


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


Uploads = Annotated[list[Upload], Field(max_length=20)]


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
    options: Annotated[list[str], Field(max_length=MAX_SEATS)] | None = None
    personas: Annotated[list[str], Field(max_length=MAX_SEATS)] | None = None
    """Advisers, each as NAME: BRIEF. An entry NAME=MODEL in `agents` chooses one's model."""
    context: str | None = None
    words: Annotated[int, Field(ge=MIN_WORDS, le=MAX_WORDS)] | None = None
    budget: Dollars | None = None
    sources: Uploads | None = None
    web: bool | None = None
    """Each side searches the web. `search` in /api/choices says whether it can."""


class Replacement(Body):
    old: Name
    new: Name


class ResumeRequest(Body):
    budget: Dollars | None = None
    replace: Annotated[list[Replacement], Field(max_length=10)] | None = None


class ExtensionRequest(Body):
    rounds: Annotated[int, Field(ge=1)] = 1
    note: str | None = None
    sources: Uploads | None = None
    budget: Dollars | None = None
    """For the whole debate."""
    web: bool | None = None


class NewQuestion(Body):
    question: str
    seat: Name | None = None
    model: Name | None = None
    """In place of the moderator's or the seat's own."""
    budget: Dollars | None = None
    """The most for this question. One above the debate's budget raises that."""


class TurnRequest(Body):
    agent: Name
    round: int
    text: Annotated[str, Field(max_length=50_000)]


class DebateId(Record):
    id: str


@router.post("/debates")
async def start_debate(body: NewDebate, runner: RunnerDep) -> DebateId:
    """Start a debate. It runs whether or not a client is connected."""
    options = _debate_options(body, runner.session.settings)
    return DebateId(id=await runner.start(body.topic, options, _files(body.sources), body.budget))


@router.post("/estimate")
async def estimate_debate(body: NewDebate, runner: RunnerDep) -> DebateEstimate:
    """The seats, calls and cost that this debate would have. No model is called."""
    options = _debate_options(body, runner.session.settings)
    return public(await runner.estimate(body.topic, options, _files(body.sources)))


@router.post("/debates/{id}/repeat")
async def repeat_debate(id: str, runner: RunnerDep) -> DebateId:
    """Start a new debate with the same set-up, without the response cache."""
    return DebateId(id=await runner.repeat(_find(id, runner)))


@router.post("/debates/{id}/extend")
async def extend_debate(id: str, runner: RunnerDep, body: ExtensionRequest | None = None) -> DebateId:
    """Add rounds and a new verdict to a complete debate."""
    entry, body = _find(id, runner), body or ExtensionRequest()
    _check_rounds(
        body.rounds, runner.session.settings.web.max_rounds - runner.session.history.debate(entry.id).plan.rounds
    )
    await runner.extend(entry, body.rounds, body.note, _files(body.sources), body.budget, web=bool(body.web))
    return DebateId(id=entry.id)


@router.post("/debates/{id}/questions")
async def ask_question(id: str, body: NewQuestion, runner: RunnerDep) -> Answer:
    """Ask the moderator, or one seat. The answer is stored with the debate."""
    require_permitted([body.model], runner.session.settings)
    return await runner.ask(_find(id, runner), body.question, body.seat, body.model, body.budget)


@router.post("/debates/{id}/stop")
async def stop_debate(id: str, runner: RunnerDep) -> DebateId:
    """Interrupt a debate. Its finished turns are kept."""
    await runner.stop(entry := _find(id, runner))
    return DebateId(id=entry.id)


@router.post("/debates/{id}/resume")
async def resume_debate(id: str, runner: RunnerDep, body: ResumeRequest | None = None) -> DebateId:
    """Resume a stopped debate. Finished turns are not paid for again."""
    body = body or ResumeRequest()
    require_permitted([each.new for each in body.replace or ()], runner.session.settings)
    replace = [f"{each.old}={each.new}" for each in body.replace or ()]
    await runner.resume(entry := _find(id, runner), body.budget, replace)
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
async def follow_debate(socket: WebSocket, id: str, runner: RunnerDep, after: str = "0", stay: bool = False) -> None:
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
            group.start_soon(_send_events, socket, entry.id, int(after), runner, stay)
            # While a debate is idle, only reading detects that the client has disconnected.
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
            group.cancel_scope.cancel()


def _debate_options(body: NewDebate, settings: Settings) -> DebateOptions:
    seats, limit = body.agents or (), settings.web.max_rounds
    require_permitted([*(seat.partition("=")[2] for seat in seats), body.moderator, body.judge], settings)
    _check_rounds(body.rounds or 1, limit)
    return DebateOptions(
        seats=seats,
        rounds=body.rounds or min(settings.rounds, limit),
        moderators=[body.moderator] if body.moderator else (),
        judge=body.judge,
        format=body.format,
        options=body.options or (),
        personas=body.personas or (),
        context=body.context,
        words=body.words,
        web=bool(body.web),
    )


def _check_rounds(rounds: int, most: int) -> None:
    if rounds > most:
        message = f"This server allows at most {max(most, 0)} rounds. Ask for fewer, or raise `web.max_rounds`."
        raise InputError(message, code="rounds-range", rounds=rounds, most=max(most, 0))


def _files(uploads: list[Upload] | None) -> list[tuple[str, bytes]]:
    return [upload.decode() for upload in uploads or ()]


def _find(id: str, runner: Runner) -> HistoryEntry:
    with or_not_found():
        return runner.session.history.find(id)


async def _send_events(socket: WebSocket, id: str, after: int, runner: Runner, stay: bool) -> None:
    with suppress(WebSocketDisconnect):
        try:
            async with aclosing(stream_events(id, after, runner.session.history, runner.live, stay=stay)) as messages:
                async for message in messages:
                    await socket.send_text(json.dumps(message))
        except InputError:
            await socket.close(_NOT_FOUND, "The debate was deleted.")
        else:
            await socket.close()
