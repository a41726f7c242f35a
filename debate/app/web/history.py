"""The routes for the history: searching, reports, exports and deletion.

Those that only read are synchronous. They run in threads, each with its own database connection, so a long report
does not block the debates.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

import anyio.to_thread
from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse, Response

from debate import report
from debate.app.web.guard import or_not_found, public
from debate.app.web.runner import RunnerDep
from debate.core.events import Status
from debate.core.result import Result, notes_of, to_result
from debate.core.storage.history import History, HistoryEntry, Kind
from debate.documents.passages import index_of
from debate.engine import deletion
from debate.errors import ErrorCode
from debate.evaluation.plan import StoredEvaluation
from debate.evaluation.results import AnyResult
from debate.records import Record
from debate.report.files import exported
from debate.text.terms import find_quote

router = APIRouter()
_MAX_EXCERPTS = 30
_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'"
)


class ListedRun(Record):
    id: str
    kind: Kind
    status: Status
    topic: str
    created: datetime
    name: str | None = None
    code: ErrorCode | None = None
    """Why a failed one stopped, such as `budget-reached`."""


class CitedPassage(Record):
    place: str
    text: str


class DeletedRun(Record):
    id: str
    cache_cleared: bool
    erased: bool
    """False while another program or a full disk keeps its text in the files. A later request erases it."""


class _Markdown(Response):
    media_type = "text/markdown"


class _Png(Response):
    media_type = "image/png"


@router.get("/debates")
def list_debates(q: str = "") -> list[ListedRun]:
    """Debates and evaluations whose topic, motion or options hold every word of `q`, newest first."""
    with History() as history:
        return [
            ListedRun(**vars(entry), code=history.stop_code(entry.id) if entry.status == "failed" else None)
            for entry in history.search(q)
        ]


@router.get("/debates/{id}")
def get_debate(id: str) -> Result | AnyResult:
    """A debate, or an evaluation's figures, as `debate show --json` prints them."""
    with _open_entry(id) as (entry, history):
        if entry.kind == "debate":
            return to_result(history.debate(entry.id, public))
    from debate.evaluation.run.lifecycle import look_up

    return public(look_up(entry.id))


@router.get("/debates/{id}/report.html", response_class=HTMLResponse)
def get_html_report(id: str) -> Response:
    """The report so far of a debate or an evaluation, as one self-contained page."""
    with _open_entry(id) as (entry, history):
        if entry.kind == "debate":
            page = report.html(history.debate(entry.id, public))
        else:
            from debate.evaluation.output import current_page

            page = current_page(StoredEvaluation.find(entry.id, history))
    return HTMLResponse(page, headers={"content-security-policy": _REPORT_POLICY})


@router.get("/debates/{id}/report.md", response_class=_Markdown)
def get_markdown_report(id: str) -> Response:
    """The report of a debate or an evaluation."""
    with _open_entry(id) as (entry, history):
        if entry.kind == "debate":
            text = report.markdown(history.debate(entry.id, public))
        else:
            text = _report_file(entry, "report.md", history).decode(errors="replace")
    return _Markdown(text, headers={"content-disposition": f'attachment; filename="{entry.kind}-{entry.id}.md"'})


@router.get("/debates/{id}/export.{suffix}", response_class=Response)
def export_debate(id: str, suffix: Literal["md", "html", "docx", "json"], brief: bool = False) -> Response:
    """A file as `debate export` writes it."""
    with _open_entry(id) as (entry, history), or_not_found():
        content = exported(history.debate(entry.id, public), f".{suffix}", brief=brief)
    name = f"{'brief' if brief else 'debate'}-{entry.id}.{suffix}"
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)


@router.get("/debates/{id}/passage")
def get_passage(id: str, place: str, quote: str = "") -> CitedPassage:
    """The passage at the `place` that a claim or a speech cites. A `quote` chooses among several that share it."""
    with _open_entry(id) as (entry, history), or_not_found():
        debate = history.debate(entry.id)
    index = index_of(debate.references, debate.plan.language)
    there = [each for each in (*index.excerpts, *notes_of(debate.plan)) if each.citation == place]
    if not (there := there or [index.excerpts[at] for at in index.at(place)]):
        raise HTTPException(404, "The debate's documents have no such place. Give the `place` of one of its claims.")
    there = [each for each in there if quote and find_quote(quote, each.text)][:1] or there
    texts = [each.text for each in there[:_MAX_EXCERPTS]] + ["…"] * (len(there) > _MAX_EXCERPTS)
    return CitedPassage(place=place, text="\n\n".join(texts))


@router.delete("/debates/{id}")
async def delete_debate(id: str, runner: RunnerDep) -> DeletedRun:
    """Erase a debate or an evaluation, with its documents and cached replies. Report files are left."""
    with or_not_found():
        entry = runner.session.history.find(id)
    runner.session.forget_replies()  # closes the cache, whose files may have to be removed
    deleted = await anyio.to_thread.run_sync(deletion.delete, entry.id, lambda _: True)
    runner.session.forget_replies()
    assert deleted
    return DeletedRun(id=entry.id, cache_cleared=deleted.cache_cleared, erased=deleted.obstacle is None)


@router.get("/debates/{id}/charts/{name}", response_class=_Png)
def get_chart(id: str, name: Literal["retention.png", "rounds.png", "calibration.png"]) -> Response:
    """A chart of an evaluation's newest report."""
    with _open_entry(id) as (entry, history):
        return _Png(_report_file(entry, name, history))


@contextmanager
def _open_entry(id: str) -> Iterator[tuple[HistoryEntry, History]]:
    with History() as history:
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
