"""The wording of reports and of the terminal, and how they refer to turns and messages."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from debate.core.config.catalog import PLACEHOLDER, Catalog, load_catalog
from debate.core.events import DriftKind, FlawKind, Problem, Turn, TurnStatus
from debate.core.paths import without_paths
from debate.core.plan import Plan
from debate.report.document import Inlines, Span, Style, join_inlines
from debate.text.safe import one_line

_LOCALES = Path(__file__).parent / "locales"

_MARKDOWN_MARKERS = re.compile(r"^(?:[-*+•]|[0-9]{1,3}[.)]|#+) |\*\*")
_STATUS_STYLES: dict[str, Style] = {"held": "good", "drifted": "bad", "failed": "bad", "unknown": "quiet"}


class Wording(Catalog):
    """Text for people, from `locales/LANGUAGE.toml`."""

    def line(self, key: str, /, **values: str | Span) -> Inlines:
        """The text `key`, filled in with parts that keep their style."""
        return [values[part] if index % 2 else part for index, part in enumerate(PLACEHOLDER.split(self.texts[key]))]

    def pair(self, name: str, value: str) -> str:
        return self("common.pair", name=name, value=value)

    def quote(self, text: str) -> str:
        return self("common.quote", text=text)

    def status(self, status: TurnStatus) -> str:
        return self(f"status.{status}")

    def problem(self, kind: DriftKind | FlawKind) -> str:
        return self(f"problem.{kind}")

    def round(self, number: int) -> str:
        return self("common.round", number=number)

    def camp(self, plan: Plan, camp: str) -> str:
        """The display name of a camp, of a seat without one (by its agent name), or of `undecided`."""
        for seat in plan.seats:
            if seat.camp == camp:
                return seat.option or (seat.stance.label if seat.stance.claim else self(f"camp.{camp}"))
        labels = (seat.label for seat in plan.seats if seat.agent == camp)
        return next(labels, self.texts.get(f"camp.{camp}", camp))

    def speaker(self, plan: Plan, agent: str | None) -> str:
        """A seat's label or, for None, the moderator's."""
        return plan.seat(agent).label if agent else self("health.moderator")

    def series(self, texts: Iterable[str]) -> str:
        return self("common.comma").join(texts)

    def more(self, count: int) -> str:
        return self("common.more", count=count)


@cache
def get_wording(language: str) -> Wording:
    """The wording for `language`, such as `ja` or `ja-JP`. Anything untranslated is in English."""
    return load_catalog(Wording, re.split("[-_]", language)[0].lower(), [_LOCALES], suffix=".toml")


def turn_anchor(plan: Plan, round: int, agent: str) -> str:
    """The anchor of a turn. It holds the seat's number, since a name may be in any script."""
    return f"r{round}-s{plan.seats.index(plan.seat(agent)) + 1}"


def turn_link(plan: Plan, say: Wording, round: int, agent: str) -> Span:
    return Span(say("common.turn", round=round, seat=plan.seat(agent).label), link=turn_anchor(plan, round, agent))


def turn_links(links: Sequence[Span], say: Wording) -> Inlines:
    """The first links, and a count of the rest: a seat may repeat a sentence in every round."""
    distinct = list(dict.fromkeys(links))
    rest = [say("common.others", count=len(distinct) - 3)] if len(distinct) > 3 else []
    return join_inlines([*distinct[:3], *rest], " · ")


def status_span(turn: Turn, say: Wording, link: str | None = None) -> Span:
    text = say.status(turn.status)
    if turn.kept:
        # A later draft that still drifted was not repaired.
        text = say("status.redrafted" if turn.status == "drifted" else "status.repaired", status=text)
    return Span(text, _STATUS_STYLES[turn.status], link)


def problem_text(problem: Problem, say: Wording) -> str:
    name = say.problem(problem.kind)
    return say("common.evidence", name=name, text=excerpt(problem.evidence, 200)) if problem.evidence else name


def message_text(text: str) -> str:
    """An error or notice, with each path cut down to its last name."""
    return truncate(without_paths(one_line(text)[:2000]), 600)


def excerpt(text: str, limit: int = 1000) -> str:
    """Part of a speech to quote in running text, without its list marker and bold."""
    return truncate(_MARKDOWN_MARKERS.sub("", one_line(text)), limit)


def truncate(text: str, limit: int) -> str:
    text = one_line(text)
    if len(text) <= limit:
        return text
    return re.sub(r" [!-~]{0,20}$", "", text[:limit]) + "…"


def dollars(amount: float) -> str:
    if 0 < amount < 0.0001:
        return "< $0.0001"
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def percent(share: float) -> str:
    """No model's answer is certain."""
    return ">99%" if share >= 0.995 else "<1%" if share < 0.005 else f"{share:.0%}"
