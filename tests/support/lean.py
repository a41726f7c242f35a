"""A lean model in place of llama.cpp, which records what it is asked."""

import pytest

from debate.engine.session import Session
from debate.models.protocol import Reply

MODEL = "local:acme/granite"
SEATS = ("-a", f"for={MODEL}", "-a", f"against={MODEL}")


def text_of(request):
    return "\n".join((request.system, *(message.text for message in request.messages)))


class Lean:
    """`lines` has what follows for some words of a task, or the end of a prefill: a text, an error, or a list of them
    to give in turn. `choose` picks the likely token.
    """

    name = MODEL

    def __init__(self):
        self.requests = []
        self.lines = {"You are For.": "They frighten animals.", "You are Against.": "They delight crowds."}
        self.choose = lambda request: min(request.choices)

    async def complete(self, request, observer):
        self.requests.append(request)
        if request.choices:
            chosen = self.choose(request)
            return Reply(model=MODEL, text="", odds={each: 0.9 if each == chosen else 0.02 for each in request.choices})
        task = request.messages[-1].text
        keys = [key for key in self.lines if request.prefill.endswith(key) or key in task]
        line = self.lines[keys[0]] if keys else "the risk of fire is real."
        if isinstance(line, list):
            line = line.pop(0) if len(line) > 1 else line[0]
        if isinstance(line, Exception):
            raise line
        return Reply(model=MODEL, text=f"{request.prefill} {line}".strip())

    def asked(self, words):
        return [request for request in self.requests if words in text_of(request)]

    async def check(self):
        pass

    aclose = check


@pytest.fixture
def lean(user, monkeypatch):
    model = Lean()
    monkeypatch.setattr(Session, "make_embedded", lambda spec: model)
    user.configure(memory={"embedding": "off"}, limits={"attempts": 1})
    return model
