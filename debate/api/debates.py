"""The Python API for debates."""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from functools import partial, wraps
from logging import getLogger
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar, Unpack

import anyio
from anyio.from_thread import start_blocking_portal

from debate.core import result
from debate.core.events import Event, Notice
from debate.core.plan import RunOptions
from debate.core.result import Answer
from debate.core.state import Debate
from debate.core.storage.history import History
from debate.engine import followup, lifecycle
from debate.engine.log import RunListener
from debate.engine.planning.planning import DebateOptions, make_run_options
from debate.errors import DebateError, StoppedError
from debate.report.render import brief_html

_log = getLogger("debate")

P = ParamSpec("P")
T = TypeVar("T")
_Sources = str | Path | Sequence[str | Path]


class Result(result.Result):
    """A debate. docs/python.md explains the fields. A notebook shows its brief."""

    def _repr_html_(self) -> str | None:
        """From the history, so that a run does not pay for it. None if the debate has changed or gone since."""
        with suppress(DebateError), History() as history:
            now = _to_result(debate := history.debate(self.id))
            if (now.status, now.verdict, now.turns) == (self.status, self.verdict, self.turns):
                return brief_html(debate)
        return None


class _RunKeywords(TypedDict, total=False):
    agents: int | Sequence[str]
    rounds: int
    moderator: str | Sequence[str]
    judge: str
    enforce: Literal["off", "prompt", "clean", "repair"]
    fallback: str | Sequence[str]
    language: str
    format: str
    options: Sequence[str]
    personas: Sequence[str]
    context: str
    words: int
    sources: Sequence[str | Path]
    web: bool
    budget: float
    cache: bool
    config: str | Path
    out: str | Path


async def arun(topic: str, **kwargs: Unpack[_RunKeywords]) -> Result:
    """Run a debate and write its report. The keywords mirror the options of `debate run`.

    `agents` is a number of default seats, or a list such as `["for=local", "against=ollama:qwen3"]`; `budget` is in
    US dollars. Raises `InputError` before anything is paid for, and `StoppedError` if the debate cannot continue.
    """
    run_options, debate_options = run_options_of(kwargs, _RunKeywords), debate_options_of(kwargs)
    sources = as_list(kwargs.get("sources"))
    return _result(await lifecycle.start(topic, debate_options, run_options, LoggingListener(), sources=sources))


async def aresume(
    id: str, *, budget: float | None = None, fallback: str | Sequence[str] = (), replace: str | Sequence[str] = ()
) -> Result:
    """Continue a stopped debate without repeating finished turns. A complete one with its analysis needs no call."""
    changes = make_run_options(budget_usd=budget)
    return _result(
        await lifecycle.resume(id, changes, LoggingListener(), fallback=as_list(fallback), replace=as_list(replace))
    )


async def aask(
    id: str, question: str, *, seat: str | None = None, model: str | None = None, budget: float | None = None
) -> Answer:
    """Ask the moderator of a stored debate, or one `seat`. The answer is stored, and added to the report."""
    changes = make_run_options(budget_usd=budget)
    return (await followup.ask(id, question, changes, LoggingListener(), seat=seat, model=model))[1]


async def aextend(
    id: str,
    *,
    rounds: int = 1,
    note: str | None = None,
    sources: _Sources = (),
    web: bool = False,
    budget: float | None = None,
) -> Result:
    """Add rounds and a new verdict to a complete debate. Raises the same errors as `arun`."""
    changes, listener = make_run_options(budget_usd=budget), LoggingListener()
    return _result(
        await lifecycle.extend(id, changes, listener, rounds=rounds, note=note, sources=as_list(sources), web=web)
    )


def load(id: str) -> Result:
    """A stored debate, whatever its status. The first characters of its id are enough."""
    with History() as history:
        return _to_result(history.debate(id))


def blocking(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """The form of an async function for code that is not async. Its name lacks the leading `a`."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        return _run_sync(partial(function, *args, **kwargs))

    call.__name__ = call.__qualname__ = function.__name__.removeprefix("a")
    return call


run = blocking(arun)
resume = blocking(aresume)
ask = blocking(aask)
extend = blocking(aextend)


class LoggingListener(RunListener):
    def notice(self, text: str) -> None:
        _log.warning(text)

    def event(self, debate: Debate, event: Event) -> None:
        if isinstance(event, Notice):
            self.notice(event.text)


def run_options_of(kwargs: Mapping[str, Any], keywords: type) -> RunOptions:
    """Raises `TypeError` for a key that the TypedDict `keywords` lacks."""
    if unknown := kwargs.keys() - keywords.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    config, out = (Path(path) if path else None for path in (kwargs.get("config"), kwargs.get("out")))
    return make_run_options(
        config=config, out=out, use_cache=kwargs.get("cache", True), budget_usd=kwargs.get("budget")
    )


def debate_options_of(kwargs: Mapping[str, Any]) -> DebateOptions:
    agents = kwargs.get("agents")
    return DebateOptions(
        seats=() if isinstance(agents, int) else as_list(agents),
        agents=agents if isinstance(agents, int) else None,
        rounds=kwargs.get("rounds"),
        moderators=as_list(kwargs.get("moderator")),
        judge=kwargs.get("judge"),
        enforce=kwargs.get("enforce"),
        fallback=as_list(kwargs.get("fallback")),
        language=kwargs.get("language"),
        format=kwargs.get("format"),
        options=as_list(kwargs.get("options")),
        personas=as_list(kwargs.get("personas")),
        context=kwargs.get("context"),
        words=kwargs.get("words"),
        web=kwargs.get("web", False),
    )


def as_list(value: _Sources | None) -> list[str]:
    return [str(value)] if isinstance(value, str | Path) else [str(item) for item in value or ()]


def _result(debate: Debate) -> Result:
    if debate.status != "complete":
        more = ", budget=USD" if debate.error_code == "budget-reached" else ""
        raise StoppedError(f"{debate.reason} Go on with debate.resume({debate.id!r}{more}).", debate.id)
    return _to_result(debate)


def _to_result(debate: Debate) -> Result:
    return Result(**dict(result.to_result(debate)))


def _run_sync(work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    try:
        anyio.get_current_task()
    except RuntimeError:
        pass
    else:  # a notebook runs its own event loop in this thread
        with start_blocking_portal() as portal:  # which cancels the work if the cell is interrupted
            value: T = portal.call(work)
            return value
    return anyio.run(work)
