"""Shared set-up for the memory benchmarks: the real engine and prompts, with scripted speakers and real filler."""

import json
import os
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from debate.core.state import Debate
from debate.engine.budget import Budget
from debate.engine.context import RunContext
from debate.engine.log import RunListener
from debate.engine.planning.planning import DebateOptions, make_plan, make_run_options
from debate.engine.session import open_session
from debate.models.protocol import Observer, Reply, Request

SCRIPTED = "ollama:"
TOPICS = {"en": "Governments should intervene more in markets", "ja": "行政は公共サービスを拡充すべきである"}


@dataclass
class Actor:
    """A scripted replacement for every model named `ollama:ROLE`. No request leaves the process."""

    name: str
    answer: Callable[[Request], str]
    heard: list[Request] = field(default_factory=list)

    async def complete(self, request: Request, observer: Observer) -> Reply:
        self.heard.append(request)
        return Reply(model=self.name, text=self.answer(request))


def text_of(request: Request) -> str:
    return "\n".join((request.system, *(message.text for message in request.messages)))


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@asynccontextmanager
async def staged(
    language: str,
    debate_options: DebateOptions,
    actors: list[Actor],
    settings: dict[str, Any],
    home: Path | None = None,
) -> AsyncIterator[tuple[Debate, RunContext]]:
    """An empty debate with the bundled config and `settings`. Real models' answers are cached in `home`."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DEBATE_HOME"] = str(home or folder)
        config = Path(folder, "config.yaml")
        config.write_text(json.dumps({"repairs": 0, "local": {"threads": 1}} | settings))  # noqa: ASYNC240
        async with open_session(make_run_options(config=config), RunListener()) as session:
            debate = Debate("benchmark", make_plan(TOPICS[language], debate_options, session), datetime.now(UTC))
            cast, real = {actor.name: actor for actor in actors}, session.registry.get
            session.registry.get = lambda spec: cast[spec] if spec.startswith(SCRIPTED) else real(spec)
            yield debate, session.run_context(language, debate.apply, Budget(None))
