"""The real server on 127.0.0.1, in a thread, and a client for it."""

import json
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import anyio
import httpx2
from websockets.sync.client import ClientConnection, connect

from debate.app.web import server
from debate.app.web.guard import Access
from debate.core.config.files import home
from debate.engine.log import RunListener
from debate.engine.planning.planning import make_run_options

TOPIC = "Homework should be abolished"
DEBATE = {
    "topic": TOPIC,
    "agents": ["for=ollama:pro", "against=ollama:con"],
    "rounds": 2,
    "moderator": "ollama:chair",
    "judge": "ollama:reader",
}
WITH_PERSON = {"agents": ["for=human", "against=ollama:con"]}
TIMEOUT_SECONDS = 60

Message = dict[str, Any]


class Site(httpx2.Client):
    def start(self, **changes: Any) -> str:
        response = self.post("/api/debates", json=DEBATE | changes)
        assert response.status_code == 200, response.text
        return response.json()["id"]

    def listen(self, id: str, after: object = 0, **options: Any) -> ClientConnection:
        address = f"ws://127.0.0.1:{self.base_url.port}/api/debates/{id}/events?after={after}"
        return connect(address, proxy=None, **options)

    def all_messages(self, id: str, after: int = 0) -> list[Message]:
        with self.listen(id, after) as socket:
            return until("end", socket)

    def show(self, id: str) -> dict[str, Any]:
        return self.get(f"/api/debates/{id}").json()


def until(type: str, socket: ClientConnection) -> list[Message]:
    messages = [json.loads(socket.recv(TIMEOUT_SECONDS))]
    while messages[-1]["type"] != type:
        messages.append(json.loads(socket.recv(TIMEOUT_SECONDS)))
    return messages


def stored(messages: list[Message]) -> list[Message]:
    return [message for message in messages if "seq" in message]


def client(port: int) -> Site:
    return Site(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=TIMEOUT_SECONDS, verify=False)


@contextmanager
def served(config: str = "") -> Iterator[Site]:
    home().mkdir(exist_ok=True)
    (home() / "config.yaml").write_text(f"limits: {{backoff_seconds: 0.001}}\n{config}")
    ready: Future[Any] = Future()

    async def serve() -> None:
        try:
            async with server.serving(
                Access.at("127.0.0.1", "127.0.0.1", port), make_run_options(), RunListener()
            ) as running:
                ready.set_result(running)
                await running.serve([listener])
        except Exception as error:
            ready.set_exception(error)

    with server.listen("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
        thread = threading.Thread(target=anyio.run, args=(serve,), daemon=True)
        thread.start()
        running = ready.result(TIMEOUT_SECONDS)
        try:
            with client(port) as site:
                yield site
        finally:
            running.should_exit = True
            thread.join(TIMEOUT_SECONDS)
            assert not thread.is_alive()
