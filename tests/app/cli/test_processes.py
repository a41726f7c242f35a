"""What only a real process shows: signals, pipes, terminals, code pages and other processes."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from debate.core.storage.history import History
from tests.loopback import Fault
from tests.support.cast import favouring
from tests.support.speeches import AGAINST, FOR, JAPANESE_AGAINST, JAPANESE_FOR, JAPANESE_TOPIC, TOPIC
from tests.support.user import SEATS, TIMEOUT_SECONDS, finish

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")
RUN = ("run", TOPIC, *SEATS, "-r", "2", "--no-cache")
# Whatever started the tests may itself be ignoring SIGINT, and children inherit that.
WITH_SIGINT = "import signal; signal.signal(signal.SIGINT, signal.{}); from debate.app.cli.main import main; main()"
WITH_WINDOWS_PIPE = """
import errno, io, sys
from debate.app.cli.main import main

class Pipe(io.FileIO):
    def write(self, data):
        try:
            return super().write(data)
        except BrokenPipeError:
            raise OSError(errno.EINVAL, "Invalid argument") from None

sys.stdout = io.TextIOWrapper(io.BufferedWriter(Pipe(1, "w", closefd=False)), "utf-8")
main()
"""


class Gate:
    """A seat that gives its opening, and then keeps its caller waiting until the gate is opened."""

    def __init__(self, speeches, *, after=1):
        self.reached, self.opened = threading.Event(), threading.Event()
        self._speeches, self._after, self._asked = speeches, after, 0

    def __call__(self, request):
        number, self._asked = self._asked, self._asked + 1
        if number == self._after:
            self.reached.set()
            self.opened.wait(TIMEOUT_SECONDS)
        return self._speeches[number]


@pytest.fixture
def gate(user, cast):
    cast["con"] = gate = Gate(AGAINST)
    yield gate
    gate.opened.set()


@posix
@pytest.mark.parametrize(
    ("name", "sigint", "code"),
    [
        ("SIGINT", "default_int_handler", 130),
        ("SIGTERM", "default_int_handler", 130),
        ("SIGTERM", "SIG_IGN", 130),
        ("SIGHUP", "default_int_handler", 130),
        ("SIGKILL", "default_int_handler", -9),
    ],
    ids=["ctrl-c", "kill", "kill-in-background", "hang-up", "kill-9"],
)
def test_a_stopped_process_is_resumed_without_paying_for_a_finished_turn(user, gate, name, sigint, code):
    process = user.start(*RUN, python=("-c", WITH_SIGINT.format(sigint)))
    assert gate.reached.wait(TIMEOUT_SECONDS)
    assert user.command("list", "--json").json[0]["status"] == "running"

    process.send_signal(getattr(signal, name))
    stopped = finish(process)

    (entry,) = user.command("list", "--json").json
    assert (stopped.code, entry["status"]) == (code, "interrupted")
    assert "Traceback" not in stopped.err
    assert (f"debate resume {entry['id']}" in stopped.err) is (code == 130)
    with History() as history:
        assert (getattr(history.events(entry["id"])[-1], "status", None) == "interrupted") is (code == 130)
    kept = user.command("show", entry["id"], "--json").json["turns"]
    resumed = user.command("resume", entry["id"], "--json")
    assert (resumed.code, resumed.statuses) == (0, ["held"] * 4)
    assert len(kept) >= 2
    assert all(turn in resumed.json["turns"] for turn in kept)
    assert sum("<speech" not in request.user for request in user.asked("pro", "con")) == 2


def test_a_second_resume_pays_nothing_while_other_debates_share_the_home(user, cast):
    user.keep_cache()
    cast["con"] = Fault("quota")
    id = user.debate().json["id"]
    cast["con"] = gate = Gate(AGAINST, after=0)
    process = user.start("resume", id, "--json")
    assert gate.reached.wait(TIMEOUT_SECONDS)

    second = user.command("resume", id)
    assert (second.code, len(user.asked("con"))) == (1, 2)
    assert "already" in second.err
    neighbour = user.debate(topic="Homework should be banned")
    gate.opened.set()

    assert (finish(process).code, neighbour.code) == (0, 0)
    assert [entry["status"] for entry in user.command("list", "--json").json] == ["complete", "complete"]


def test_a_code_page_that_lacks_the_language_breaks_neither_the_run_nor_its_json(user, cast):
    cast["pro"], cast["con"] = JAPANESE_FOR, JAPANESE_AGAINST

    ran = finish(
        user.start("run", JAPANESE_TOPIC, *SEATS, "-r", "1", PYTHONIOENCODING="cp1252", FORCE_COLOR="1"), "cp1252"
    )
    id = user.command("list", "--json").json[0]["id"]
    shown = finish(user.start("show", id, "--json", PYTHONIOENCODING="ascii"), "ascii")

    assert ran.code == 0
    assert "\x1b" not in ran.out + ran.err
    assert shown.turn("for")["text"] == JAPANESE_FOR[0]
    assert JAPANESE_FOR[0] in shown.report


@pytest.mark.parametrize(
    ("python", "more"), [(("-m", "debate"), ("--json",)), (("-c", WITH_WINDOWS_PIPE), ())], ids=["epipe", "einval"]
)
def test_a_reader_that_leaves_early_does_not_cost_the_debate(user, gate, python, more):
    process = user.start(*RUN, *more, python=python)
    assert gate.reached.wait(TIMEOUT_SECONDS)

    process.stdout.close()
    gate.opened.set()
    complaints = process.stderr.read().decode()

    assert process.wait(TIMEOUT_SECONDS) == 0
    assert "Traceback" not in complaints
    assert user.command("list", "--json").json[0]["status"] == "complete"


def on_terminal(user, columns):
    """The bytes that a successful debate writes to a terminal."""
    ours, theirs = os.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": str(columns), "PYTHONIOENCODING": "utf-8"}
    user.processes.append(
        subprocess.Popen([sys.executable, "-m", "debate", *RUN], stdout=theirs, stderr=theirs, env=env)
    )
    os.close(theirs)

    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        try:
            while more := terminal.read(65536):
                shown += more
        except OSError:  # how Linux says that the other end has closed
            pass

    assert user.processes[0].wait(TIMEOUT_SECONDS) == 0
    return shown


@posix
def test_a_terminal_gets_the_recommendation_wrapped_between_words(user, cast):
    cast["ballot"] = favouring("for", recommendation="Try it for one term in two schools before any wider change.")
    assert b"Try it for one term in two schools \r\nbefore any wider change." in on_terminal(user, columns=38)


@posix
def test_a_terminal_gets_streamed_speeches_and_none_of_their_control_codes(user, cast):
    cast["pro"] = [f"{FOR[0]} [/bold] \x1b]0;title\x07 [red]Marked[/red].", FOR[1]]
    shown = on_terminal(user, columns=200)

    assert all(request.stream for request in user.asked("pro", "con"))
    assert all(text in shown.decode() for text in (FOR[0], AGAINST[1], "[red]Marked[/red]", "tokens"))
    assert b"\x1b]0;" not in shown
