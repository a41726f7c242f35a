"""Say which documents and searches go to which service."""

from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from debate.core.settings import SEARXNG
from debate.engine.session import Session
from debate.records import Source
from debate.report.wording import get_wording


def destinations(models: Iterable[str], session: Session) -> list[str]:
    """The services that get text from a run on these models. Even a judge reads what a speech quotes."""
    used = (*models, *filter(None, [session.settings.memory.embedding]))
    return list(dict.fromkeys(filter(None, (session.registry.spec(model).destination for model in used))))


def disclosure(sources: Sequence[Source], services: Sequence[str], language: str) -> str:
    say = get_wording(language)
    files = say.series(source.name for source in sources)
    return (
        say("screen.sent", services=say.series(services), files=files) if services else say("screen.kept", files=files)
    )


def search_destination(service: str, session: Session) -> str:
    if service == SEARXNG:
        return f"SearXNG ({urlsplit(session.settings.searxng or '').netloc.rpartition('@')[2]})"
    return str(session.registry.spec(service).destination)


def transcription_notice(source: Source, language: str) -> str | None:
    say = get_wording(language)
    return source.transcriber and say("screen.transcribed", file=source.name, model=source.transcriber)
