"""How far a verdict can be relied on: the moderators' votes in each order, and reasons for caution."""

from collections import Counter
from typing import Literal

from debate.core.events import Verdict
from debate.core.paths import model_name
from debate.core.state import Debate
from debate.report.document import ListItem
from debate.report.wording import Wording


def stability_items(debate: Debate, verdict: Verdict, say: Wording) -> list[ListItem]:
    votes = [_vote_text(debate, verdict, say, moderator) for moderator in verdict.voters if verdict.winner]
    if len(votes) > 1:
        result = [ListItem([_panel_text(debate, verdict, say)], [[vote] for vote in votes])]
    else:
        result = [ListItem([vote]) for vote in votes]
    return result + [ListItem([caution]) for caution in _cautions(debate, verdict, say)]


def is_small_only(verdict: Verdict) -> bool:
    """Whether the result comes from small models only."""
    deciding = [name for name in verdict.moderators if verdict.votes.get(name, verdict.winner) == verdict.winner]
    return bool(verdict.small) and set(deciding or verdict.moderators) <= set(verdict.small)


def no_winner_reason(verdict: Verdict, say: Wording) -> str:
    if verdict.winner is None:
        return say(f"withheld.{verdict.withheld or 'unreadable'}")
    if len(set(verdict.votes.values()) - {None}) > 1:
        return say("undecided.panel")
    orders = {_order_agreement(verdict, moderator) for moderator in verdict.voters}
    return say(f"undecided.{next((kind for kind in ('differ', 'partial') if kind in orders), 'even')}")


def _order_agreement(verdict: Verdict, moderator: str) -> Literal["agree", "differ", "partial", "unreadable"]:
    """How one moderator's answers compare over the orders in which it saw the sides."""
    winners = [ballot.winner for ballot in verdict.ballots if ballot.moderator == moderator and ballot.winner]
    if len(winners) < 2:
        return "partial" if winners else "unreadable"
    return "agree" if len(set(winners)) == 1 else "differ"


def _vote_text(debate: Debate, verdict: Verdict, say: Wording, moderator: str) -> str:
    winners = dict.fromkeys(each.winner for each in verdict.ballots if each.moderator == moderator and each.winner)
    kind = _order_agreement(verdict, moderator)
    name = model_name(moderator)
    key = "even" if "undecided" in winners else "agree_lean" if moderator in verdict.lean else "agree"
    return say(
        f"stability.{key if kind == 'agree' else kind}",
        model=say("stability.small" if moderator in verdict.small else "stability.moderator", model=name),
        camps=say("stability.then").join(say.quote(say.camp(debate.plan, camp)) for camp in winners),
    )


def _panel_text(debate: Debate, verdict: Verdict, say: Wording) -> str:
    votes = list(verdict.votes.values())
    parts = []
    for camp, count in Counter(votes).most_common():
        name = say.camp(debate.plan, camp) if camp else say("stability.no_vote")
        parts.append(say("stability.votes", camp=name, count=count))
    return say("stability.panel", count=len(votes), split=say.series(parts))


def _cautions(debate: Debate, verdict: Verdict, say: Wording) -> list[str]:
    speeches = debate.speeches
    debaters = {seat.model for seat in debate.plan.seats} | {t.delivered.model for t in speeches if t.delivered}
    cautions = []
    if both := [model_name(moderator) for moderator in verdict.voters if moderator in debaters]:
        cautions.append(say("stability.debated", models=say.series(both)))
    if drifted := sum(turn.status == "drifted" for turn in speeches):
        cautions.append(say("stability.drifted", count=drifted, total=len(speeches)))
    if verdict.lacks_analysis:
        cautions.append(say("stability.no_analysis"))
    if verdict.abridged:
        cautions.append(say("stability.abridged"))
    if is_small_only(verdict) and verdict.winner in ("undecided", None):
        cautions.append(say("decision.small" if verdict.winner else "decision.small_advice"))
    return cautions
