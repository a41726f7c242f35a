"""An assistant, played by the SDK's own client."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

from debate.app.mcp.server import make_server
from debate.engine.log import RunListener
from debate.engine.planning.planning import make_run_options
from debate.engine.session import open_session
from tests.support.speeches import TOPIC
from tests.support.user import TIMEOUT_SECONDS

DEBATE = {"topic": TOPIC, "agents": ["for=ollama:pro", "against=ollama:con"], "rounds": 1}


class Assistant:
    def __init__(self, client: Client) -> None:
        self.client = client

    async def ask(self, tool: str, *, progress: Any = None, **arguments: Any) -> dict[str, Any]:
        result = await self.client.call_tool(tool, arguments, progress_callback=progress)
        assert not result.is_error, result.content
        return result.structured_content

    async def refusal(self, tool: str, **arguments: Any) -> str:
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


@asynccontextmanager
async def over_stdio(*options: str, mode: str = "auto") -> AsyncIterator[Assistant]:
    command = StdioServerParameters(command=sys.executable, args=["-m", "debate", "mcp", *options], env={**os.environ})
    unreadable = []

    async def note(message: object) -> None:
        if isinstance(message, Exception):
            unreadable.append(message)

    async with Client(command, mode=mode, read_timeout_seconds=TIMEOUT_SECONDS, message_handler=note) as client:
        yield Assistant(client)
    assert not unreadable, "Something other than the protocol was on stdout."


@asynccontextmanager
async def in_process(limit_usd: float = 1, wait_seconds: float | None = None) -> AsyncIterator[Assistant]:
    """The same client and server with no process to start."""
    async with (
        open_session(make_run_options(), RunListener()) as session,
        anyio.create_task_group() as tasks,
        Client(make_server(session, limit_usd, tasks, wait_seconds)) as client,
    ):
        yield Assistant(client)
        tasks.cancel_scope.cancel()
