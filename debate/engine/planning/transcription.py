"""Have the debate's model transcribe pictures and scanned pages, before their documents are stored."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import anyio.to_thread
from pydantic import ValidationError

from debate.core.events import Event
from debate.core.plan import HUMAN, Plan
from debate.core.state import Debate
from debate.documents.pictures import jpegs_of, report_unread, with_transcripts
from debate.documents.read import LeftOutError, read_document
from debate.engine.budget import Budget
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.log import EventLog, RunListener
from debate.engine.planning.disclosure import destinations, disclosure, transcription_notice
from debate.engine.session import Session
from debate.errors import DebateError, InputError, ModelError
from debate.models.protocol import Message, Reply, Request
from debate.models.replies import parse_json
from debate.models.structured import StructuredReply, schema_of
from debate.records import Passage, Source

MAX_PICTURES = 50
_MAX_TOKENS = 6000  # for a dense page of Japanese


class Transcription(StructuredReply):
    legible: bool
    text: str


def with_transcriber(sources: Sequence[Source], plan: Plan, session: Session) -> tuple[Source, ...]:
    """`sources`, with a model named for each scan that will be sent. The others are refused or left out."""
    count = sum(len(source.scan.pages) for source in sources if source.scan)
    if not count:
        return tuple(sources)
    readers = (model for model in (*plan.moderators, *(seat.model for seat in plan.seats)) if model != HUMAN)
    model = next((model for model in readers if session.registry.spec(model).sees_pictures), None)
    reason = "No seat or moderator of this debate has a hosted model that can see, to transcribe it."
    if model and count > MAX_PICTURES:
        model, reason = (
            None,
            f"At most {MAX_PICTURES} pictures and pages are transcribed at once, and there are {count}.",
        )
    for source in () if model else sources:
        if scan := source.scan:
            report_unread(scan.label, scan.pages, scan.total if source.passages else 0, reason, session.listener.notice)
    update = {"transcriber": model} if model else {"scan": None, "digest": None}
    return tuple(source.model_copy(update=update) if source.scan else source for source in sources)


async def transcribe(
    sources: Sequence[Source], plan: Plan, session: Session, debate: Debate | None = None
) -> tuple[tuple[Source, ...], list[Event]]:
    """`sources` with the text of their scans, and the events of the calls.

    With a `debate`, which gains these documents, the events are also stored there, even after a failure.
    """
    if not any(source.scan for source in sources):
        return tuple(sources), []
    log = EventLog(session.listener)
    budget = Budget(session.run_options.budget_usd, spent_usd=debate.spent_usd if debate else 0)
    ctx = session.run_context(plan.language, log.emit, budget)
    if services := destinations([*plan.models, *plan.fallback], session):
        ctx.client.notice(disclosure([*(plan.sources if debate else ()), *sources], services, plan.language))
    for source in sources:
        if text := transcription_notice(source, plan.language):
            ctx.client.notice(text)
    try:
        return tuple([await _transcribe_source(source, ctx) for source in sources]), log.events
    except DebateError:
        if not debate and (cost := log.usage.cost_usd):
            session.listener.notice(f"The debate did not start. Transcribing cost ${cost:.4f}.")
        raise
    finally:
        if debate:
            EventLog(RunListener(), debate, session.history).emit(*log.events)


async def _transcribe_source(source: Source, ctx: RunContext) -> Source:
    if not ((scan := source.scan) and (model := source.transcriber)):
        return source
    jpegs = await anyio.to_thread.run_sync(jpegs_of, scan)
    jobs = [
        partial(_transcribe_page, source.name, page, jpeg, model, ctx)
        for page, jpeg in zip(scan.pages, jpegs, strict=True)
    ]
    pages = dict(zip(scan.pages, await gather(jobs), strict=True))
    passages = with_transcripts(source, pages)
    if unread := [page for page in pages if not pages[page]]:
        reason = f"{model} found nothing legible there."
        report_unread(source.name, unread, scan.total if passages else 0, reason, ctx.client.notice)
    return source.model_copy(update={"passages": passages, "scan": None})


async def _transcribe_page(name: str, page: int, jpeg: bytes, model: str, ctx: RunContext) -> tuple[Passage, ...]:
    request = Request(
        system=ctx.phrases("transcribe"),
        messages=(Message("user", ctx.phrases("transcribe-task"), picture=jpeg),),
        max_tokens=_MAX_TOKENS,
        sampling={"temperature": 0},
        schema=schema_of(Transcription),
    )

    def is_cacheable(reply: Reply) -> bool:
        passages, notices = _read(reply, name)
        return passages is not None and not notices  # a notice means that the reply holds a secret

    reply = (await ctx.client.ask(model, request, "transcription", accepts=is_cacheable)).reply
    passages, notices = _read(reply, name)
    if passages is None:
        what = f"page {page} of {name}" if page else name
        cause = "was cut off" if reply.truncated else "could not be read"
        raise ModelError(f"The transcript of {what} by {model} {cause}. Try again, or run it through OCR.", model=model)
    for notice in notices:
        ctx.client.notice(notice)
    return passages


def _read(reply: Reply, label: str) -> tuple[tuple[Passage, ...] | None, list[str]]:
    """The passages without their secrets, and the notices about those. None for a reply that is not whole."""
    notices: list[str] = []
    with suppress(ValidationError):
        transcript = Transcription.model_validate(parse_json(reply.text, schema_of(Transcription)))
        # `parse_json` mends a reply that breaks off.
        if not reply.truncated and reply.text.rstrip("` \n").endswith("}"):
            try:
                text = transcript.text.encode(errors="replace") if transcript.legible else b""
                return read_document(b"\xef\xbb\xbf" + text, label, ".md", notices.append), notices
            except InputError as error:
                return (), [str(error)] if isinstance(error, LeftOutError) else []
    return None, []
