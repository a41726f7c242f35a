"""Give an open question its options: each seat proposes an answer, and the distinct ones get a seat each."""

from collections.abc import Iterable, Sequence
from functools import partial

from debate.core.config.catalog import Phrases
from debate.core.config.settings import MAX_OPTION_CHARACTERS, MIN_SEATS
from debate.core.events import Motion, OptionsChosen, Proposal
from debate.core.plan import HUMAN, Plan, Seat, Stance
from debate.core.state import Debate
from debate.engine.client import gather
from debate.engine.context import RunContext
from debate.engine.motion import make_motion, open_question_error, parse_motion
from debate.errors import Coded, ModelError, RefusalError, TransientError
from debate.text.language import is_foreign
from debate.text.redaction import without_secrets
from debate.text.safe import one_line
from debate.text.terms import alphanumerics

_OUTCOMES = ("", "undecided", "for", "against")  # results use these words


async def set_motion(debate: Debate, ctx: RunContext) -> None:
    """Emit the motion and, before it, the options of an open question."""
    while debate.motion is None:
        motion = await make_motion(debate.plan, ctx.phrases, ctx.client)
        ctx.client.emit(motion or await _choose_options(debate, ctx))


def option_seat(number: int, option: str, model: str, advocate: Stance, claim: str) -> Seat:
    """A seat that argues as `advocate` does, for `option`."""
    stance = advocate.model_copy(update={"label": option, "side": None, "claim": claim, "bare": ""})
    return Seat(agent=f"option-{number}", label=option, model=model, stance=stance, option=option)


def answer_claim(option: str, phrases: Phrases) -> str:
    """The position of an option that may be a sentence or a figure, and not only a thing to choose."""
    return phrases("option-answer", option=option.rstrip(".。"))


async def _choose_options(debate: Debate, ctx: RunContext) -> OptionsChosen | Motion:
    """A single answer, for which no model finds an alternative, becomes the motion."""
    plan = debate.plan

    async def propose(number: int, model: str) -> Proposal:
        return Proposal(model=model, text=_as_option(await ctx.proposer(model).propose(plan, number), plan))

    async def propose_or_pass(number: int, model: str) -> Proposal:
        try:
            return await ctx.with_fallback(model, partial(propose, number), debate)
        except ModelError as error:
            if error.code not in (RefusalError.code, TransientError.code):
                raise
            ctx.client.notice(Coded(f"{model} proposed no answer. {error}", "proposal-missing", model=model))
            return Proposal(model=model, text="")

    async def select(model: str) -> list[str]:
        return await ctx.proposer(model).select(plan, proposed, least=MIN_SEATS)

    models = [seat.model for seat in plan.seats if seat.model != HUMAN] or plan.moderators[:1]
    jobs = [partial(propose_or_pass, at, model) for at, model in enumerate(models)]
    proposals = [each for each in await gather(jobs) if each.text]
    proposed = _distinct(each.text for each in proposals)
    selected = _distinct(_as_option(text, plan) for text in await ctx.with_fallback(plan.moderators[0], select, debate))
    options = [text for at, text in enumerate(selected) if text in proposed or at < MIN_SEATS]
    if not options:
        raise open_question_error(plan.topic, "no model proposed an answer")
    if len(options) == 1:
        ctx.client.notice(Coded("The models found only one answer, so they argue for and against it.", "one-answer"))
        return parse_motion(answer_claim(options[0], ctx.phrases), ctx.phrases)
    return OptionsChosen(proposals=tuple(proposals), seats=_seats(plan, options, proposals, ctx.phrases))


def _as_option(text: str, plan: Plan) -> str:
    """Empty if `text` cannot be one. A name such as PostgreSQL is in no language."""
    text = one_line(without_secrets(text)).replace("**", "").strip(" .。")
    text = text[1:-1].rstrip(".。") if text[:1] + text[-1:] in ('""', "“”", "「」") else text
    is_usable = len(text) <= MAX_OPTION_CHARACTERS and not is_foreign(text, plan.language)
    return text if is_usable and text.casefold() not in _OUTCOMES else ""


def _distinct(texts: Iterable[str]) -> list[str]:
    """C and C++ differ, so only case and spacing are ignored."""
    firsts: dict[str, str] = {}
    for text in filter(alphanumerics, texts):
        firsts.setdefault("".join(text.casefold().split()), text)
    return list(firsts.values())


def _seats(plan: Plan, options: Sequence[str], proposals: Sequence[Proposal], phrases: Phrases) -> tuple[Seat, ...]:
    """Each seat with a side defends an option, if possible its own model's. Spare seats share one."""
    advocate = next(seat.stance for seat in plan.seats if seat.stance.side == "for")
    arguing = [seat for seat in plan.seats if seat.camp]
    if plan.default_seats and len(options) > len(arguing):
        arguing += [seat for seat in plan.seats if seat.stance.side == "neutral"]
    free, given = list(options[: len(arguing)]), {}
    for seat in arguing:
        if own := next((each.text for each in proposals if each.model == seat.model and each.text in free), None):
            given[seat.agent] = own
            free.remove(own)
    rest = iter((*free, *options, *options))
    seats: list[Seat] = []
    for seat in plan.seats:
        if seat in arguing:
            option, number = given.get(seat.agent) or next(rest), sum(bool(each.option) for each in seats) + 1
            shared = sum(each.option == option for each in seats)
            new = option_seat(number, option, seat.model, advocate, answer_claim(option, phrases))
            label = f"{option} ({shared + 1})" if shared else option
            seats.append(new.model_copy(update={"label": label, "proposed": True}))
        else:
            seats.append(seat)
    return tuple(seats)
