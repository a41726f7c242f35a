"""Show a running debate and the coach's advice: live panels in a terminal, plain lines anywhere else."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import anyio
from rich.console import Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.panel import Panel
from rich.spinner import Spinner
from rich.text import Text

from debate.app.cli.console import Keyboard, err, notice, out, say
from debate.app.cli.outcome import cost_text, print_outcome
from debate.core.events import Advice, Event, ModelCalled, Motion, Notice, Problem, StatusChanged, Turn
from debate.core.evidence import DocumentsShown, EvidenceFound, ResearchAsked
from debate.core.model_name import ModelName
from debate.core.plan import HUMAN, Plan
from debate.core.state import Debate, Totals
from debate.engine.log import RunListener
from debate.engine.planning.selection import human_seats
from debate.engine.planning.time_left import TimeLeft
from debate.errors import DebateError
from debate.models.local import download
from debate.report.evidence import sources_text
from debate.report.wording import get_wording, truncate
from debate.text.safe import one_line, printable

_SEAT_COLOURS = ("cyan", "magenta", "blue", "green")
_STATUS_COLOURS = {"held": "green", "drifted": "red", "unknown": "dim", "failed": "red"}


@dataclass
class _Preview:
    round: int
    note: str = ""
    text: str = ""


class Screen(RunListener):
    """Shows a running debate. With `quiet`, stdout is left free for a JSON document."""

    def __init__(self, *, quiet: bool = False) -> None:
        self.debate: Debate | None = None
        self.previews = not quiet and out().is_terminal and not out().is_dumb_terminal
        self._quiet = quiet
        self._drafts: dict[str, _Preview] = {}
        self._round = 0
        self._retries = 0
        self._usage = Totals()
        self._time_left = TimeLeft()
        self._spinner = Spinner("line" if out().options.ascii_only else "dots")
        self._live: Live | None = None

    def close(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def planned(self, plan: Plan) -> None:
        wording = get_wording(plan.language)
        roles = [(seat.label, seat.model) for seat in plan.seats]
        roles += [
            (wording("health.moderator"), wording.series(plan.moderators)),
            (wording("screen.judge"), plan.judge or wording("health.no_judge")),
        ]
        by_model: dict[str, list[str]] = {}
        for role, model in roles:
            by_model.setdefault(model, []).append(role)
        for model, names in by_model.items():
            self.notice(wording.pair(wording.series(names), model), "dim")
        if any(model.kind == "embedded" and not download.on_disk(model.id) for model in map(ModelName, plan.models)):
            self.notice(wording("screen.preparing"), "dim")

    def event(self, debate: Debate, event: Event) -> None:
        self.debate = debate
        self._time_left.follow(debate, event)
        match event:
            case StatusChanged(status="running"):
                self.notice(get_wording(debate.plan.language)("screen.debate", id=debate.id), "dim")
                self._usage = debate.usage
                if debate.motion:
                    self._show_motion(debate.motion, debate.plan)
                self._start_live()
            case Motion():
                self._show_motion(event, debate.plan)
            case Turn():
                self._drafts.pop(event.agent, None)
                self._show_turn(event, debate.plan)
            case DocumentsShown() if len(debate.shown) == 1:
                wording = get_wording(debate.plan.language)
                self.notice(wording("opening.sources", text=sources_text(debate.sources_read, wording)), "dim")
            case ResearchAsked():
                self._show_research(event, debate.plan)
            case EvidenceFound():
                for page in (each for each in event.evidence if each.is_page):
                    self.notice(f"[{page.citation}] {truncate(page.title, 80)}", "dim")
            case ModelCalled() if self.previews:
                self._usage = debate.usage
            case Notice():
                self.notice(event.text)

    def started(self, agent: str, round: int, *, problems: tuple[Problem, ...] = ()) -> None:
        assert self.debate
        plan = self.debate.plan
        self._show_round(round, plan)
        self._drafts[agent] = _Preview(round, self._redraft_note(problems, plan) if problems else "")

    def preview(self, agent: str, text: str) -> None:
        if draft := self._drafts.get(agent):
            draft.text += text

    def retrying(self, agent: str | None, message: str) -> None:
        self._retries += 1
        if draft := self._drafts.get(agent or ""):
            draft.text = ""
        self.notice(message)

    def notice(self, text: str, style: str = "yellow") -> None:
        if self._live and err().is_terminal:  # through the live display's console, or it would be drawn over
            out().print(Text(printable(text), style))
        else:
            notice(text, style)

    def _start_live(self) -> None:
        if self.previews:
            self._live = Live(console=out(), get_renderable=self._render, transient=True, refresh_per_second=6)
            self._live.start()

    def _show_round(self, round: int, plan: Plan) -> None:
        if round != self._round:
            self._round = round
            heading = get_wording(plan.language)(
                "screen.heading", number=round, total=plan.rounds, phase=plan.phases[round - 1].label
            )
            if self._quiet:
                self.notice(heading, "dim")
            elif self.previews:
                out().rule(Text(printable(heading), "bold"), style="dim")
            else:
                say(f"\n== {heading} ==")
            if not self.previews and (left := self._time_left_text(plan)):
                self.notice(f"({left})", "dim")

    def _time_left_text(self, plan: Plan) -> str:
        seconds, wording = self._time_left.seconds, get_wording(plan.language)
        if seconds is None:
            return ""
        if seconds > 90:
            return wording("screen.minutes_left", minutes=round(seconds / 60))
        return wording("screen.seconds_left", seconds=10 * math.ceil(seconds / 10))

    def _show_motion(self, motion: Motion, plan: Plan) -> None:
        line = f"{get_wording(plan.language)('screen.motion')}{motion.text}"
        if self._quiet:
            self.notice(line, "bold")
        else:
            say(line, "bold")

    def _show_research(self, asked: ResearchAsked, plan: Plan) -> None:
        wording, agent = get_wording(plan.language), asked.inquiry.agent
        if agent:
            self._show_round(asked.inquiry.round, plan)
        by = wording.speaker(plan, agent)
        for lookup in asked.lookups:
            key = "web.searches" if lookup.action == "web" else "screen.looks_up"
            self.notice(wording(key, by=by, request=truncate(lookup.text, 200)), "dim")

    def _show_turn(self, turn: Turn, plan: Plan) -> None:
        wording, label = get_wording(plan.language), plan.seat(turn.agent).label
        marks = [wording("seat.person") if plan.seat(turn.agent).model == HUMAN else wording.status(turn.status)]
        if turn.status == "unknown" and plan.seat(turn.agent).stance.persona:  # it has no side to be judged on
            marks = [wording("seat.adviser")]
        if kept := turn.delivered:
            marks += [wording.problem(kind) for kind in dict.fromkeys(problem.kind for problem in kept.problems)]
            if turn.kept and not kept.problems:
                marks.append(self._redraft_note(tuple(p for a in turn.attempts for p in a.problems), plan))
            if kept.caveats:
                marks.append(wording("screen.cleaned"))
        status = printable(wording.series(marks))
        if self._quiet or not turn.delivered:
            self.notice(wording.pair(label, status), "dim")
        elif self.previews:
            body = Text(printable(turn.text))
            body.stylize("italic dim", 0, len(printable(turn.delivered.anchor)))
            body.stylize("italic dim", len(body) - len(printable(turn.delivered.sign_off)))
            out().print(self._panel(body, turn.agent, Text(status, _STATUS_COLOURS[turn.status]), plan))
        else:
            indented = turn.text.replace("\n", "\n  ")  # so that no line of a speech looks like another seat's
            say(f"\n{wording('screen.turn', label=label, status=status)}\n  {indented}")

    def _redraft_note(self, problems: tuple[Problem, ...], plan: Plan) -> str:
        wording = get_wording(plan.language)
        kinds = dict.fromkeys(problem.kind for problem in problems)
        return wording("screen.redrafted", problems=wording.series(wording.problem(kind) for kind in kinds))

    def _panel(self, body: Text, agent: str, status: Text, plan: Plan) -> Panel:
        seat = plan.seat(agent)
        return Panel(
            body,
            title=Text(printable(seat.label), "bold"),
            title_align="left",
            subtitle=status or None,
            subtitle_align="right",
            border_style=_SEAT_COLOURS[plan.seats.index(seat)],
        )

    def _render(self) -> RenderableType:
        """Runs in the display's thread, hence the copy of the drafts."""
        assert self.debate
        plan, drafts, usage = self.debate.plan, list(self._drafts.items()), self._usage
        wording = get_wording(plan.language)
        height = max(1, (out().height - 3) // max(len(drafts), 1) - 2)
        panels = []
        for agent, draft in drafts:
            lines = Text(printable(draft.text[-4000:])).wrap(out(), max(10, out().width - 4))
            panels.append(self._panel(Text("\n").join(lines[-height:]), agent, Text(draft.note, "yellow"), plan))
        key = "screen.judging" if self.debate.is_over else "screen.round"
        stage, cost = wording(key, number=max(self._round, 1), total=plan.rounds), cost_text(usage, wording)
        figures = wording("screen.figures", tokens=f"{usage.tokens:,}", retries=self._retries, cost=cost)
        self._spinner.update(text=Text("  ".join(filter(None, (stage, self._time_left_text(plan), figures))), "dim"))
        return Group(*panels, self._spinner)


class InteractiveScreen(Screen):
    """A screen that also reads a human participant's turns. While they type, output is held back."""

    has_human = True

    def __init__(self, *, quiet: bool = False) -> None:
        super().__init__(quiet=quiet)
        self._keyboard = Keyboard()
        self._held_notices: list[tuple[str, str]] | None = None
        self._withheld_turns: list[Turn] = []
        self._keys_shown = False

    def event(self, debate: Debate, event: Event) -> None:
        super().event(debate, event)
        is_start = isinstance(event, StatusChanged) and event.status == "running"
        if is_start and human_seats(debate.plan) and debate.speeches:
            # A person who resumes needs to see what they are answering.
            last = debate.speeches[-1].round
            is_complete = all(debate.has_spoken(last, seat.agent) for seat in debate.plan.seats)
            for turn in debate.speeches:
                if turn.round >= (last if is_complete else last - 1):
                    self._show_turn(turn, debate.plan)

    async def ask_human(self, agent: str, round: int) -> str:
        assert self.debate and self.debate.motion
        plan, seat = self.debate.plan, self.debate.plan.seat(agent)
        wording = get_wording(plan.language)
        self._show_round(round, plan)
        self.close()
        position = wording("seat.position", claim=self.debate.motion.claim_of(seat)) if seat.camp else ""
        notice(f"{wording('seat.turn', label=seat.label)}{position}", "bold")
        if plan.phases[round - 1].expects != "speech":
            notice(wording(f"seat.{plan.phases[round - 1].expects}"), "")
        if not self._keys_shown:
            self._keys_shown = True
            notice(wording("seat.keys"), "dim")
        self._held_notices = []
        try:
            return await self._keyboard.passage()
        finally:
            held, self._held_notices = self._held_notices, None
            for text, style in held:
                notice(text, style)
            self._start_live()

    def advice_ready(self, agent: str, advice: Advice) -> None:
        assert self.debate
        plan = self.debate.plan
        title = get_wording(plan.language)("seat.coach", label=plan.seat(agent).label)
        (out() if self._live and err().is_terminal else err()).print(render_advice(advice, plan.language, title=title))

    def notice(self, text: str, style: str = "yellow") -> None:
        if self._held_notices is None:
            super().notice(text, style)
        else:
            self._held_notices.append((text, style))

    def _show_turn(self, turn: Turn, plan: Plan) -> None:
        assert self.debate
        self._withheld_turns.append(turn)
        pending = (seat for seat in human_seats(plan) if not self.debate.has_spoken(turn.round, seat.agent))
        if not plan.phases[turn.round - 1].in_turn and any(pending):
            return  # two people may share the terminal
        for each in self._withheld_turns:
            if human_seats(plan) and each.delivered and self._is_stdout_hidden():
                indented = each.text.replace("\n", "\n  ")
                self.notice(f"\n{plan.seat(each.agent).label}\n  {indented}\n", "")
            if not (self._quiet and human_seats(plan) and each.delivered):
                super()._show_turn(each, plan)
        self._withheld_turns.clear()

    def _is_stdout_hidden(self) -> bool:
        """Whether stdout is kept for JSON, or goes somewhere that the person does not look."""
        return self._quiet or (self._keyboard.uses_editor and not out().is_terminal)


def follow(work: Callable[[RunListener], Awaitable[Debate]], *, as_json: bool) -> int:
    """Run `work` on a screen, print how the debate ended, and return the exit code."""
    screen = InteractiveScreen(quiet=as_json)
    try:
        debate = anyio.run(work, screen)
    except KeyboardInterrupt:
        if screen.debate is None or screen.debate.status != "interrupted":
            raise
        debate = screen.debate
    except Exception as error:
        if screen.debate and screen.debate.status == "failed" and not isinstance(error, DebateError):
            screen.close()
            print_outcome(screen.debate, as_json=as_json)  # even after a bug, show how to resume
        raise
    finally:
        screen.close()
    return print_outcome(debate, as_json=as_json)


def render_advice(advice: Advice, language: str, *, title: str = "") -> RenderableType:
    heading = [Text(), _line(title, "bold underline")] if title else []
    return Group(*heading, *advice_parts(advice, language).values(), Text())


def advice_parts(advice: Advice, language: str) -> dict[object, RenderableType]:
    """Each is keyed by its content, so that advice which comes part by part can be printed once."""
    wording = get_wording(language)
    parts: dict[object, RenderableType] = {}

    def add(heading: str, content: object, *lines: RenderableType) -> None:
        if content:
            parts[heading, content] = Group(Text(), _line(heading, "bold"), *lines)

    add(
        wording("coach.unscored") if advice.score is None else wording("coach.score", n=advice.score),
        advice.score is not None or advice.strengths + advice.improvements,
        *(_indented(f"+ {text}", "green") for text in advice.strengths),
        *(_indented(f"- {text}", "yellow") for text in advice.improvements),
    )
    add(wording("coach.intent"), advice.intent, _indented(advice.intent or "", "italic"))
    add(wording("coach.replies"), bool(advice.replies))
    for number, reply in enumerate(advice.replies, 1):
        reasoning = [_indented(reply.reasoning, "dim", 5)] if reply.reasoning else []
        example = (_indented(line, "cyan", 5) for line in wording.quote(reply.example).splitlines())
        parts[reply] = Group(_indented(f"{number}. {reply.approach}", "bold"), *reasoning, *example)
    add(wording("coach.answer"), advice.answer, _indented(advice.answer or ""))
    if advice.caveat:
        parts[advice.caveat] = Group(Text(), _line(advice.caveat, "dim"))
    return parts


def render_notes(notes: dict[str, str], language: str) -> RenderableType:
    wording = get_wording(language)
    parts = (f"{name}: {text or '-'}".splitlines() for name, text in notes.items())
    lines = (_indented(line, depth=4 if number else 2) for part in parts for number, line in enumerate(part))
    return Group(_line(wording("coach.notes"), "bold"), *lines)


def _line(text: str, style: str = "") -> Text:
    return Text(one_line(text), style, overflow="fold")


def _indented(text: str, style: str = "", depth: int = 2) -> RenderableType:
    return Padding(_line(text, style), (0, 0, 0, depth), expand=False)
