"""How far a verdict can be relied on: the moderators' votes in each order, and reasons for caution."""

from collections import Counter
from typing import Literal

from debate.core.paths import model_name
from debate.core.state import Debate
from debate.core.verdict import Verdict
from debate.report.document import Block, ListBlock, ListItem, bullets, labelled
from debate.report.wording import Wording, percent


def stability_blocks(debate: Debate, say: Wording) -> list[Block]:
    """How each moderator voted, and the earlier verdicts."""
    verdict = debate.verdict
    has_votes = verdict and verdict.winner and debate.plan.rounds
    votes = [_vote_text(debate, verdict, say, each) for each in verdict.voters] if verdict and has_votes else []
    items = [ListItem([vote]) for vote in votes]
    if verdict and len(votes) > 1:
        items = [ListItem([_panel_text(debate, verdict, say)], [[vote] for vote in votes])]
    earlier = bullets(_earlier_verdict(debate, each, say) for each in reversed(debate.earlier_verdicts))
    return [*([ListBlock(items)] if items else []), *labelled(say("decision.earlier"), earlier)]


def is_small_only(verdict: Verdict) -> bool:
    """Whether the result comes from small models only."""
    deciding = [name for name in verdict.moderators if verdict.votes.get(name, verdict.winner) == verdict.winner]
    return bool(verdict.small) and set(deciding or verdict.moderators) <= set(verdict.small)


def no_winner_reason(verdict: Verdict, say: Wording) -> str:
    if verdict.winner is None:
        return say(f"withheld.{verdict.withheld or 'unreadable'}")
    if len(set(verdict.votes.values()) - {None}) > 1:
        return say("undecided.panel")
    if verdict.probabilities:
        return say("undecided.differ" if _depends_on_order(verdict) else "undecided.close")
    orders = {_order_agreement(verdict, moderator) for moderator in verdict.voters}
    return say(f"undecided.{next((kind for kind in ('differ', 'partial') if kind in orders), 'even')}")


def _depends_on_order(verdict: Verdict) -> bool:
    """A lean moderator's single ballots say little, since their lean to the motion is only corrected in the pool."""
    return any(_order_agreement(verdict, each) == "differ" for each in verdict.voters if each not in verdict.lean)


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
    if verdict.probabilities and moderator in verdict.lean and (vote := verdict.votes.get(moderator)):
        key = "stability.pooled" if verdict.first_answer else "stability.by_odds"
        text = say(key, model=say("stability.moderator", model=name), camps=say.quote(say.camp(debate.plan, vote)))
        has_no_speech = debate.plan.sources and verdict.first_answer
        return say("common.space").join((text, say("stability.evidence"))) if has_no_speech else text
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


def _earlier_verdict(debate: Debate, verdict: Verdict, say: Wording) -> str:
    if verdict.winner is None:
        outcome = verdict.ballot.recommendation if verdict.ballot else say("decision.none")
    else:
        outcome = say.camp(debate.plan, verdict.winner)
    if verdict.winner in verdict.probabilities:
        outcome = say("decision.with_probability", text=outcome, percent=percent(verdict.probabilities[verdict.winner]))
    if is_small_only(verdict) and verdict.winner in debate.plan.camps:
        outcome = say("decision.weak", result=outcome)
    return say.pair(say.series(map(model_name, verdict.moderators)), outcome)


def cautions(debate: Debate, verdict: Verdict, say: Wording) -> list[str]:
    """For the brief, so they name no model."""
    if not debate.plan.rounds:  # an evaluation's answer without a debate
        return []
    speeches = debate.speeches
    debaters = {seat.model for seat in debate.plan.seats} | {t.delivered.model for t in speeches if t.delivered}
    drifted, is_decided = sum(turn.status == "drifted" for turn in speeches), verdict.winner in debate.plan.camps
    applies = {
        "stability.split": is_decided and len(set(verdict.votes.values()) - {None}) > 1,
        "stability.order": is_decided and _depends_on_order(verdict),
        "stability.one_order": is_decided and any(_order_agreement(verdict, m) == "partial" for m in verdict.voters),
        "stability.debated": bool(debaters.intersection(verdict.voters)),
        "stability.drifted": bool(drifted),
        "stability.no_analysis": verdict.lacks_analysis,
        "stability.abridged": verdict.abridged,
        "decision.small": is_small_only(verdict) and verdict.winner == "undecided",
        "decision.small_advice": is_small_only(verdict) and verdict.winner is None,
    }
    return [say(key, count=drifted, total=len(speeches)) for key, is_true in applies.items() if is_true]
