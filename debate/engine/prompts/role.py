"""One model in one job."""

from dataclasses import dataclass

from debate.core.catalog import Phrases
from debate.core.settings import Profile
from debate.documents.passages import SourceIndex
from debate.engine.cleaning.rules import Rules
from debate.engine.client import ModelClient


@dataclass(frozen=True)
class Role:
    """What a speaker, a judge or a moderator works with. `RunContext` chooses each one's class by its profile."""

    model: str
    profile: Profile
    phrases: Phrases
    rules: Rules
    sources: SourceIndex
    client: ModelClient
