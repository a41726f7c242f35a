"""Show a running debate: live panels in a terminal, plain lines anywhere else."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import anyio
from rich.console import Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.panel import Panel
from rich.spinner import Spinner
from rich.text import Text

from debate import report
from debate.app.cli.console import Keyboard, err, money, notice, out, print_json, say
from debate.core.events import Advice, Event, ModelCalled, Motion, Notice, Problem, StatusChanged, Turn
from debate.core.plan import HUMAN, Plan
from debate.core.state import Debate, Totals, to_result
from debate.engine.log import RunListener
from debate.engine.planning import human_seats
from debate.engine.prompts import claim_of
from debate.errors import DebateError
from debate.report.document import Catalog, get_catalog
from debate.text.safe import one_line, printable

# The few words that only the live screen needs. It shares the rest with the report.

_OWN = {
    "en": {
        "screen.motion": "Motion: ",
        "screen.cleaned": "cleaned",
        "screen.redrafted": "redrafted: {problems}",
        "screen.judging": "The moderator is judging",
        "screen.figures": "{tokens} tokens, {retries} retries, {cost}",
        "seat.person": "a person",
        "seat.turn": "Your turn ({label}).",
        "seat.position": " Your position: {claim}",
        "seat.questions": "Put your questions to the other side.",
        "seat.answers": "Answer the questions that were put to you.",
        "seat.keys": "End your turn with a blank line or Ctrl-D. /quit leaves, and the debate can be resumed.",
        "seat.coach": "Coach ({label})",
        "coach.score": "Your lines: {n}/100",
        "coach.unscored": "Your lines: no score",
        "coach.intent": "What they may be thinking (a guess)",
        "coach.replies": "Ways to reply",
        "coach.answer": "On your request",
        "coach.notes": "Notes",
    },
    "ja": {
        "screen.motion": "論題：",
        "screen.cleaned": "一部削除",
        "screen.redrafted": "書き直し：{problems}",
        "screen.judging": "司会が判定しています",
        "screen.figures": "{tokens} トークン、再試行 {retries} 回、{cost}",
        "seat.person": "人間",
        "seat.turn": "あなた（{label}）の番です。",
        "seat.position": "あなたの主張：{claim}",
        "seat.questions": "相手に質問してください。",
        "seat.answers": "相手の質問に答えてください。",
        "seat.keys": "空行か Ctrl-D で発言を終えます。/quit で中断でき、あとから再開できます。",
        "seat.coach": "コーチ（{label}へ）",
        "coach.score": "あなたの発言：{n}/100点",
        "coach.unscored": "あなたの発言：採点なし",
        "coach.intent": "相手の心の声（推測）",
        "coach.replies": "返し方の案",
        "coach.answer": "ご依頼への回答",
        "coach.notes": "メモ",
    },
}


def screen_words(language: str) -> Catalog:
    return Catalog({**get_catalog(language).phrases, **_OWN.get(language, _OWN["en"])})


# The coach's advice and notes, as a person reads them.


def advice_text(advice: Advice, language: str, *, title: str = "") -> RenderableType:
    say = screen_words(language)
    parts: list[RenderableType] = [Text(), *([_line(title, "bold underline")] if title else [])]
    parts.append(_line(say("coach.unscored") if advice.score is None else say("coach.score", n=advice.score), "bold"))
    parts += [_inset(f"+ {text}", "green") for text in advice.strengths]
    parts += [_inset(f"- {text}", "yellow") for text in advice.improvements]
    if advice.intent:
        parts += [Text(), _line(say("coach.intent"), "bold"), _inset(advice.intent, "italic")]
    parts += [Text(), _line(say("coach.replies"), "bold")]
    for number, reply in enumerate(advice.replies, 1):
        parts.append(_inset(f"{number}. {reply.approach}", "bold"))
        parts += [_inset(reply.reasoning, "dim", 5), _inset(say("common.quote", text=reply.example), "cyan", 5)]
    if advice.answer:
        parts += [Text(), _line(say("coach.answer"), "bold"), _inset(advice.answer)]
    if advice.caveat:
        parts += [Text(), _line(advice.caveat, "dim")]
    return Group(*parts, Text())


def notes_text(notes: dict[str, str], language: str) -> RenderableType:
    say = screen_words(language)
    lines = (_inset(f"{name}: {text or '-'}") for name, text in notes.items())
    return Group(_line(say("coach.notes"), "bold"), *lines)


def _line(text: str, style: str = "") -> Text:
    return Text(one_line(text), style, overflow="fold")


def _inset(text: str, style: str = "", depth: int = 2) -> RenderableType:
    return Padding(_line(text, style), (0, 0, 0, depth), expand=False)


# Follow a debate: live panels in a terminal, plain lines anywhere else.

_SEAT_COLOURS = ("cyan", "magenta", "blue", "green")
_STATUS_COLOURS = {"held": "green", "drifted": "red", "unknown": "dim", "failed": "red"}


@dataclass
class _Draft:
    round: int
    note: str = ""
    text: str = ""


class Screen(RunListener):
    """With `quiet`, stdout is left free for a JSON document."""

    def __init__(self, *, quiet: bool = False) -> None:
        self.debate: Debate | None = None
        self.previews = not quiet and out().is_terminal and not out().is_dumb_terminal
        self._quiet = quiet
        self._drafts: dict[str, _Draft] = {}
        self._round = 0
        self._retries = 0
        self._usage = Totals()
        self._spinner = Spinner("line" if out().options.ascii_only else "dots")
        self._live: Live | None = None

    def close(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def planned(self, plan: Plan) -> None:
        roles = [(seat.label, seat.model) for seat in plan.seats]
        roles += [("Moderator", ", ".join(plan.moderators)), ("Judge", plan.judge or "off")]
        by_model: dict[str, list[str]] = {}
        for role, model in roles:
            by_model.setdefault(model, []).append(role)
        for model, names in by_model.items():
            self.notice(f"{', '.join(names)}: {model}", "dim")

    def event(self, debate: Debate, event: Event) -> None:
        self.debate = debate
        match event:
            case StatusChanged(status="running"):
                self.notice(f"Debate {debate.id}", "dim")
                self._usage = debate.usage
                if debate.motion:
                    self._show_motion(debate.motion, debate.plan)
                self._start_live()
            case Motion():
                self._show_motion(event, debate.plan)
            case Turn():
                self._drafts.pop(event.agent, None)
                self._show_turn(event, debate.plan)
            case ModelCalled() if self.previews:
                self._usage = debate.usage
            case Notice():
                self.notice(event.text)

    def started(self, agent: str, round: int, *, problems: tuple[Problem, ...] = ()) -> None:
        assert self.debate
        plan = self.debate.plan
        self._show_round(round, plan)
        self._drafts[agent] = _Draft(round, self._described(problems, plan) if problems else "")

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
            heading = f"{screen_words(plan.language).round(round)}/{plan.rounds} - {plan.phases[round - 1].label}"
            if self._quiet:
                self.notice(heading, "dim")
            elif self.previews:
                out().rule(Text(printable(heading), "bold"), style="dim")
            else:
                say(f"\n== {heading} ==")

    def _show_motion(self, motion: Motion, plan: Plan) -> None:
        line = f"{screen_words(plan.language)('screen.motion')}{motion.text}"
        if self._quiet:
            self.notice(line, "bold")
        else:
            say(line, "bold")

    def _show_turn(self, turn: Turn, plan: Plan) -> None:
        wording, label = screen_words(plan.language), plan.seat(turn.agent).label
        marks = [wording("seat.person") if plan.seat(turn.agent).model == HUMAN else wording.status(turn.status)]
        if kept := turn.delivered:
            marks += [wording.problem(kind) for kind in dict.fromkeys(problem.kind for problem in kept.problems)]
            if turn.kept and not kept.problems:
                marks.append(self._described(tuple(p for a in turn.attempts for p in a.problems), plan))
            if kept.caveats:
                marks.append(wording("screen.cleaned"))
        status = printable(wording.series(marks))
        if self._quiet or not turn.delivered:
            self.notice(f"{label}: {status}", "dim")
        elif self.previews:
            body = Text(printable(turn.text))
            body.stylize("italic dim", 0, len(printable(turn.delivered.anchor)))
            out().print(self._panel(body, turn.agent, Text(status, _STATUS_COLOURS[turn.status]), plan))
        else:
            indented = turn.text.replace("\n", "\n  ")  # so that no line of a speech can pass for another seat's
            say(f"\n{label} ({status})\n  {indented}")

    def _described(self, problems: tuple[Problem, ...], plan: Plan) -> str:
        wording = screen_words(plan.language)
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
        wording = screen_words(plan.language)
        height = max(1, (out().height - 3) // max(len(drafts), 1) - 2)
        panels = []
        for agent, draft in drafts:
            lines = Text(printable(draft.text[-4000:])).wrap(out(), max(10, out().width - 4))
            panels.append(self._panel(Text("\n").join(lines[-height:]), agent, Text(draft.note, "yellow"), plan))
        over = len(self.debate.speeches) == plan.rounds * len(plan.seats)
        stage = wording("screen.judging") if over else f"{wording.round(max(self._round, 1))}/{plan.rounds}"
        tokens = usage.input_tokens + usage.output_tokens
        figures = wording("screen.figures", tokens=f"{tokens:,}", retries=self._retries, cost=money(usage.cost_usd))
        self._spinner.update(text=Text(f"{stage}  {figures}", "dim"))
        return Group(*panels, self._spinner)


# The screen of a debate in which a person may sit.


class SeatScreen(Screen):
    """While a person types, the live display is off and notices wait."""

    has_human = True

    def __init__(self, *, quiet: bool = False) -> None:
        super().__init__(quiet=quiet)
        self._keyboard = Keyboard()
        self._waiting: list[tuple[str, str]] | None = None
        self._hidden: list[Turn] = []
        self._briefed = False

    def event(self, debate: Debate, event: Event) -> None:
        super().event(debate, event)
        if (
            isinstance(event, StatusChanged)
            and event.status == "running"
            and human_seats(debate.plan)
            and debate.speeches
        ):
            # Someone who comes back needs to see what they are answering.
            last = debate.speeches[-1].round
            whole = all(debate.has_spoken(last, seat.agent) for seat in debate.plan.seats)
            for turn in debate.speeches:
                if turn.round >= (last if whole else last - 1):
                    self._show_turn(turn, debate.plan)

    async def ask_human(self, agent: str, round: int) -> str:
        assert self.debate and self.debate.motion
        plan, seat = self.debate.plan, self.debate.plan.seat(agent)
        wording = screen_words(plan.language)
        self._show_round(round, plan)
        self.close()
        position = wording("seat.position", claim=claim_of(seat, self.debate.motion)) if seat.camp else ""
        notice(f"{wording('seat.turn', label=seat.label)}{position}", "bold")
        if plan.phases[round - 1].expects != "speech":
            notice(wording(f"seat.{plan.phases[round - 1].expects}"), "")
        if not self._briefed:
            self._briefed = True
            notice(wording("seat.keys"), "dim")
        self._waiting = []
        try:
            return await self._keyboard.passage()
        finally:
            waiting, self._waiting = self._waiting, None
            for text, style in waiting:
                notice(text, style)
            self._start_live()

    def advice_ready(self, agent: str, advice: Advice) -> None:
        assert self.debate
        plan = self.debate.plan
        title = screen_words(plan.language)("seat.coach", label=plan.seat(agent).label)
        (out() if self._live and err().is_terminal else err()).print(advice_text(advice, plan.language, title=title))

    def notice(self, text: str, style: str = "yellow") -> None:
        if self._waiting is None:
            super().notice(text, style)
        else:
            self._waiting.append((text, style))

    def _show_turn(self, turn: Turn, plan: Plan) -> None:
        assert self.debate
        self._hidden.append(turn)
        to_speak = (seat for seat in human_seats(plan) if not self.debate.has_spoken(turn.round, seat.agent))
        if not plan.phases[turn.round - 1].in_turn and any(to_speak):
            return  # two people may share the terminal
        for each in self._hidden:
            if human_seats(plan) and each.delivered and self._is_unseen():
                indented = each.text.replace("\n", "\n  ")
                self.notice(f"\n{plan.seat(each.agent).label}\n  {indented}\n", "")
            if not (self._quiet and human_seats(plan) and each.delivered):
                super()._show_turn(each, plan)
        self._hidden.clear()

    def _is_unseen(self) -> bool:
        """Whether stdout is kept for JSON, or goes somewhere that the person does not look."""
        return self._quiet or (self._keyboard.edits and not out().is_terminal)


# Run a debate under the screen, then say how it ended.

EXIT_CODES = {"complete": 0, "failed": 1, "running": 1, "interrupted": 130}


def follow(work: Callable[[RunListener], Awaitable[Debate]], *, as_json: bool) -> int:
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
        print_json(to_result(debate).model_dump(mode="json"))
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
