"""The keys of the editor, sent as a terminal sends them."""

import anyio
import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input

from debate.app.cli.console import Keyboard
from debate.errors import LeftError


def typed(keys):
    keyboard = Keyboard()
    keyboard.uses_editor = True
    with create_pipe_input() as terminal, create_app_session(input=terminal):
        terminal.send_text(keys)
        return anyio.run(keyboard.passage)


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("One.\rTwo.\r\r", "One.\nTwo."),
        ("\r宿題だ\x7f\x04", "宿題"),
        ("\x1b[200~One.\r\rTwo.\x1b[201~\r\r", "One.\n\nTwo."),
        ("One.\r/quit\r", "One."),
    ],
)
def test_a_passage(keys, text):
    assert typed(keys) == text


@pytest.mark.parametrize("keys", ["/quit\r", "\x04", "Half a\x03"])
def test_leaving(keys):
    with pytest.raises(LeftError):
        typed(keys)
