"""One model in one job."""

from dataclasses import dataclass, replace

from debate.core.config.catalog import Phrases
from debate.core.config.settings import Profile
from debate.documents.passages import SourceIndex
from debate.engine.cleaning.rules import Rules
from debate.engine.client import ModelClient
from debate.engine.prompts.blocks import join_blocks
from debate.engine.prompts.documents import DocumentView
from debate.models.protocol import Request


@dataclass(frozen=True)
class Role:
    """What a model works with in any job, such as speaking. `RunContext` chooses the class by the model's profile."""

    model: str
    profile: Profile
    phrases: Phrases
    rules: Rules
    sources: SourceIndex
    client: ModelClient
    documents: DocumentView

    def with_documents(self, request: Request) -> Request:
        """The documents come before all else, so that every job of this model shares them in its prompt cache."""
        text = self.documents.text
        return replace(request, system=join_blocks(text, request.system), shared=len(text))
