"""Prompts and tasks for models that are too small to follow rules."""

from functools import partial

from debate.core.events import Analysis, Argument, Ballot, Question, Turn
from debate.engine.context import RunContext, gather
from debate.engine.moderator import Transcript, letters
from debate.engine.prompts import main_point, object_of, one_of
from debate.models.protocol import Message, Request
from debate.text import sentences
from debate.text.terms import terms

_POINTS = 3


async def small_ballot(case: Transcript, order: tuple[str, ...], moderator: str, ctx: RunContext) -> Ballot:
    """A choice between each camp's main points, with no reasons."""
    camps, phrases = letters(order), ctx.phrases
    sides = [
        phrases("small-side", letter=letter, claim=case.claim(camp), points="; ".join(_points(case, camp)))
        for letter, camp in camps.items()
    ]
    request = Request(
        system=phrases("small-judge-shared"),
        messages=(Message("user", "\n".join((*sides, phrases("small-ballot")))),),
        max_tokens=60,
        sampling={"temperature": 0},
        schema=object_of(stronger_side=one_of(*camps)),
    )
    winner, answered = await ctx.client.ask_json(
        moderator, lambda _: request, "verdict", lambda data: camps.get(str(data.get("stronger_side")))
    )
    return Ballot(moderator=answered, order=order, winner=winner)


async def small_analysis(case: Transcript, moderator: str, ctx: RunContext) -> Analysis:
    arguments = [
        _argument(turn, case)
        for seat in case.plan.seats
        for turn in _sound([turn for turn in case.speeches if turn.agent == seat.agent], case)
    ]
    questions = await gather([partial(_question, case, camp, moderator, ctx) for camp in case.plan.camps[:3]])
    return Analysis(questions=tuple(filter(None, questions)), arguments=tuple(arguments))


def _sound(turns: list[Turn], case: Transcript) -> list[Turn]:
    speeches = (turn for turn in turns if case.plan.phases[turn.round - 1].expects != "questions")
    return [turn for turn in speeches if turn.status != "drifted" and turn.own_words][:_POINTS]


def _points(case: Transcript, camp: str) -> list[str]:
    return [main_point(turn.own_words, case.plan.language) for turn in _sound(case.of(camp), case)]


def _argument(turn: Turn, case: Transcript) -> Argument:
    """The first sentence that the model wrote. It counts as answered only where a rival quoted it and replied."""
    seat, language = case.plan.seat(turn.agent), case.plan.language
    point = sentences.split(turn.own_words, language)[0].strip()
    if turn.delivered and turn.delivered.anchor and not seat.camp:  # these anchors end in mid-clause
        point = f"{sentences.split(turn.delivered.anchor, language)[-1]} {point}"
    gist = main_point(turn.own_words, language)
    answered = seat.camp and any(gist in t.text and t.status != "drifted" for t in case.heard_by_rival(turn))
    return Argument(
        camp=seat.camp or seat.agent,
        round=turn.round,
        agent=turn.agent,
        point=point[:1].upper() + point[1:],
        fate="answered" if answered else None,
    )


async def _question(case: Transcript, camp: str, moderator: str, ctx: RunContext) -> Question | None:
    """Whether the camp's first reason is true, and the model's idea of a test, if that is about the reason at all."""
    points, phrases = _points(case, camp), ctx.phrases
    if not points:
        return None
    question = phrases("small-doubt", claim=case.claim(camp), point=points[0])
    if not ctx.settings.profile(moderator).anchor:
        return Question(question=question)
    request = Request(
        system=phrases("small-judge-shared"),
        messages=(Message("user", phrases("small-test", claim=case.claim(camp), point=points[0])),),
        max_tokens=50,
        sampling={"temperature": 0},
        prefill=phrases("small-test-start"),
    )
    reply = (await ctx.client.ask(moderator, lambda _: request, "verdict")).reply
    test = sentences.split(reply.text, phrases.language)[0].strip()
    useful = test.endswith((".", "。")) and set(terms(test)) & set(terms(points[0]))
    return Question(question=question, evidence=test if useful else "")
