"""A lean moderator's answer as token odds: how the question is put, and how the odds become probabilities."""

from collections.abc import Iterator, Sequence
from math import exp, log
from statistics import fmean
from typing import NamedTuple

from debate.core.config.catalog import Phrases
from debate.core.config.settings import Bias, BiasGroup, Calibration
from debate.core.events import Motion
from debate.core.plan import Plan
from debate.core.verdict import Ballot, Probabilities
from debate.engine.moderator.transcript import Transcript, letters
from debate.engine.motion import asked_text, asks_for_judgment, contrast, opposed_claims, question_in
from debate.engine.prompts.blocks import join_lines

_LEAST_ODDS = 1e-6  # an answer that is not among the top tokens has none


class BallotPrompt(NamedTuple):
    task: str
    prefill: str
    choices: tuple[str, ...]
    """One for each camp, in their order."""


def ballot_prompts(transcript: Transcript, order: Sequence[str], phrases: Phrases) -> Iterator[BallotPrompt]:
    """The ways to ask, best first. Letters come last, since a small model favours one position."""
    motion, plan = transcript.motion, transcript.plan
    answers = {camp: camp if camp in plan.options else transcript.claim(camp) for camp in order}
    asked, has_sides = asked_text(plan, motion), set(order) == {"for", "against"} and not plan.options
    if transcript.compares_debaters:
        asked = phrases("lean-debaters")
    elif has_sides and (question := question_in(motion.text, phrases)):
        first, second = (phrases(f"lean-{'yes' if camp == 'for' else 'no'}") for camp in order)
        task = phrases("lean-yes-no", question=question, first=first, second=second)
        yield BallotPrompt(task, phrases("lean-answer-start"), (first, second))
    elif has_sides:
        opposed = dict(zip(("for", "against"), opposed_claims(motion, phrases), strict=True))
        answers = {camp: opposed[camp] for camp in order}
        stem, words = contrast(list(answers.values()))
        task = phrases("lean-which", answers=join_lines(*(f"- {claim}" for claim in answers.values())))
        yield BallotPrompt(task, phrases("lean-which-start", stem=stem), words)
    lettered = join_lines(*(f"{letter}: {answers[camp]}" for letter, camp in letters(order).items()))
    task = phrases("lean-letter", question=asked, answers=lettered)
    yield BallotPrompt(task, phrases("lean-answer-start"), tuple(letters(order)))


def bias_group(plan: Plan, motion: Motion, phrases: Phrases) -> BiasGroup | None:
    """Each is put to the model in another way, and so has a bias of its own."""
    if plan.options:
        return None
    if question := question_in(motion.text, phrases):
        return "judgment" if not plan.sources and asks_for_judgment(question, phrases) else "question"
    return None if plan.sources else "statement"


def log_odds(ballots: Sequence[Ballot], camps: Sequence[str]) -> dict[str, float]:
    """The mean logarithm of each camp's odds. Empty if no ballot could be read."""
    read = [ballot.probabilities for ballot in ballots if ballot.probabilities]
    return {camp: fmean(log(max(each[camp], _LEAST_ODDS)) for each in read) for camp in camps} if read else {}


def pool_odds(
    camps: Sequence[str],
    calibration: Calibration,
    bias: Bias,
    *,
    first: Sequence[Ballot],
    final: Sequence[Ballot],
    sampled: Sequence[Ballot],
) -> Probabilities:
    """A weighted sum of log-odds, each without its lean to the motion."""
    before, after, samples = (log_odds(ballots, camps) for ballots in (first, final, sampled))
    is_pooled = bool(before and after)
    terms = [
        (before, calibration.first if is_pooled else calibration.alone, bias.first),
        (after, calibration.final if is_pooled else calibration.alone, bias.final),
        (samples, calibration.sampled, bias.sampled),
    ]
    if not (terms := [term for term in terms if term[0]]):
        return {}
    scores = {
        camp: sum(weight * (odds[camp] - lean * (camp == "for")) for odds, weight, lean in terms) for camp in camps
    }
    weights = {camp: exp(score - max(scores.values())) for camp, score in scores.items()}
    return {camp: weight / sum(weights.values()) for camp, weight in weights.items()}
