"""Build the web application and serve it."""

import errno
import mimetypes
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import anyio
import uvicorn
from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from debate import report
from debate.app.web import choices, coach, debates, history
from debate.app.web.guard import TOKEN_VARIABLE, Access, ErrorBody, Guard, handle_errors
from debate.app.web.runner import Runner
from debate.core.plan import RunOptions
from debate.engine.log import RunListener
from debate.engine.session import open_session
from debate.errors import InputError

_STATIC = Path(__file__).parent / "static"
_OPEN_FILES = 10_240  # the most that macOS grants
_GRACE_SECONDS = 2


async def serve(
    host: str, port: int, run_options: RunOptions, announce: Callable[[str], None], notice: Callable[[str], None]
) -> None:
    """`announce` gets the page's address, once it can be opened."""
    _raise_file_limit()
    with listen(host, port) as server_socket:
        address, port = server_socket.getsockname()[:2]
        access = Access.at(host, address, port)
        async with serving(access, run_options, _NoticeListener(notice)) as server:
            if access.token and not access.generated:
                notice(f"In a browser, add ?token= and the value of {TOKEN_VARIABLE} to this address.")
            announce(access.page)
            await server.serve([server_socket])


@asynccontextmanager
async def serving(access: Access, run_options: RunOptions, listener: RunListener) -> AsyncIterator[uvicorn.Server]:
    """A server that is ready to run. On exit, debates that are still running are interrupted."""
    async with open_session(run_options, listener) as session:
        report.require_writable(session.out)
        session.history.entries()  # a history that cannot be read should stop the server, not each request
        async with anyio.create_task_group() as tasks:
            config = uvicorn.Config(
                _make_app(Runner(session, tasks), access),
                lifespan="off",
                ws="websockets-sansio",
                ws_max_size=1024,  # clients send no messages
                ws_per_message_deflate=False,  # it would keep a compressor in memory for each client
                log_level="warning",  # below this, addresses are logged, and one may hold the token
                access_log=False,
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
            yield uvicorn.Server(config)
            tasks.cancel_scope.cancel()


def listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # the system would take this for every address
        raise InputError("--host is empty. Give an address of this machine, such as 127.0.0.1.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError, ValueError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"Port {port} is taken. Stop the program that has it, or choose another --port.") from None
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.") from None


def _make_app(runner: Runner, access: Access) -> ASGIApp:
    app = FastAPI(
        title="debate",
        version=version("debate-orchestrator"),
        description="The WebSocket /api/debates/{id}/events?after=SEQ follows a debate. docs/web.md has its messages.",
        docs_url=None,  # both documentation pages load their scripts from outside
        redoc_url=None,
        responses={"4XX": {"model": ErrorBody}, "5XX": {"model": ErrorBody}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.runner = runner
    handle_errors(app)
    for module in (choices, debates, history, coach):
        app.include_router(module.router, prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which no browser would run
    app.mount("/static", StaticFiles(directory=_STATIC, check_dir=False))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    return Guard(app, access, runner.session.settings.web)


class _NoticeListener(RunListener):
    def __init__(self, notice: Callable[[str], None]) -> None:
        self._notice = notice

    def notice(self, text: str) -> None:
        self._notice(text)


def _raise_file_limit() -> None:
    """Each debate needs a lock file, a WebSocket and a connection per seat, and the usual limit is 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else hard
        if 0 <= soft < wanted:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
