"""Run a debate under the screen, then say how it ended."""

from collections.abc import Awaitable, Callable

import anyio

from debate import report
from debate.calls.watcher import Watcher
from debate.errors import DebateError
from debate.log import Debate
from debate.result import result_of
from debate.terminal.seat import SeatScreen
from debate.terminal.streams import money, notice, print_json, say

EXIT_CODES = {"complete": 0, "failed": 1, "running": 1, "interrupted": 130}


def follow(work: Callable[[Watcher], Awaitable[Debate]], *, as_json: bool) -> int:
    """Returns the exit code."""
    screen = SeatScreen(quiet=as_json)
    try:
        debate = anyio.run(work, screen)
    except KeyboardInterrupt:
        if screen.debate is None or screen.debate.status != "interrupted":
            raise
        debate = screen.debate
    except Exception as error:
        if screen.debate and screen.debate.status == "failed" and not isinstance(error, DebateError):
            screen.close()
            _conclude(screen.debate, as_json=as_json)  # a bug of ours costs the user nothing that was finished
        raise
    finally:
        screen.close()
    return _conclude(debate, as_json=as_json)


def _conclude(debate: Debate, *, as_json: bool) -> int:
    if as_json:
        print_json(result_of(debate).model_dump(mode="json"))
    else:
        if debate.status == "complete":
            say(f"\n{report.headline(debate)}", "bold")
        if debate.report:
            say(f"Report: {debate.report}")
    usage = debate.usage
    tokens = usage.input_tokens + usage.output_tokens
    notice(
        f"{usage.calls} calls, {usage.cached_calls} from the cache, {tokens:,} tokens, {money(usage.cost_usd)}", "dim"
    )
    if debate.status != "complete":
        _say_how_to_resume(debate)
    return EXIT_CODES[debate.status]


def _say_how_to_resume(debate: Debate) -> None:
    notice(f"Error: {debate.reason}" if debate.reason else "Interrupted.", "red")
    more = " --budget USD" if debate.error_code == "budget-reached" else ""
    notice(f"Everything finished so far is kept. Go on with: debate resume {debate.id}{more}", "bold")
