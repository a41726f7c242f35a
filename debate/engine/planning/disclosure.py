"""Say which documents and searches go to which service."""

from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from debate.core.config.settings import SEARXNG
from debate.engine.session import Session
from debate.errors import Coded
from debate.records import Source
from debate.report.wording import get_wording


def destinations(models: Iterable[str], session: Session) -> list[str]:
    """The services that get text from a run on these models. Even a judge reads what a speech quotes."""
    used = (*models, *filter(None, [session.settings.memory.embedding]))
    return list(dict.fromkeys(filter(None, (session.registry.spec(model).destination for model in used))))


def disclosure(sources: Sequence[Source], services: Sequence[str], language: str) -> str:
    say = get_wording(language)
    files = say.series(source.name for source in sources)
    if not services:
        return say("screen.kept", files=files)
    to = say.series(services)
    return Coded(say("screen.sent", services=to, files=files), "documents-sent", services=to, files=files)


def search_destination(service: str, session: Session) -> str:
    if service == SEARXNG:
        return f"SearXNG ({urlsplit(session.settings.searxng or '').netloc.rpartition('@')[2]})"
    return str(session.registry.spec(service).destination)


def transcription_notice(source: Source, language: str) -> str | None:
    name, model, say = source.name, source.transcriber, get_wording(language)
    return model and Coded(say("screen.transcribed", file=name, model=model), "transcribed", name=name, model=model)
