"""Make one proposition of whatever the user asked."""

from typing import Any

from debate.conduct.kit import Kit
from debate.config.settings import MAX_TOPIC_CHARACTERS
from debate.errors import ModelError
from debate.events import Motion
from debate.models.protocol import Message, Request
from debate.plan import Plan
from debate.prompts import grammar
from debate.prompts.quoting import blocks
from debate.prompts.schemas import TEXT, record
from debate.text.language import is_foreign


async def frame(plan: Plan, kit: Kit) -> Motion:
    """The topic itself if it is a proposition; otherwise as the moderator, or failing that a rule, restates it."""
    phrases = kit.phrases
    if options := [seat.option for seat in plan.seats if seat.option]:
        text = phrases("options", topic=plan.topic, options=" / ".join(options))
        return Motion(text=text, claim=text, counterclaim=phrases("claim-not", claim=text))
    if grammar.is_proposition(plan.topic, phrases):
        return grammar.motion_of(plan.topic, phrases)
    # A small model restates a topic as some other topic, so it gets the rules' version.
    if plan.moderators and not kit.settings.profile(plan.moderators[0]).small and (restated := await _ask(plan, kit)):
        return restated
    text = grammar.last_resort(plan.topic, phrases) or plan.topic
    if plan.moderators and not grammar.can_take_sides(text, phrases):
        raise ModelError(grammar.open_question(plan.topic), code="open-question", topic=plan.topic)
    return grammar.motion_of(text, phrases)


async def _ask(plan: Plan, kit: Kit) -> Motion | None:
    request = Request(
        system=blocks(kit.phrases("restate"), kit.phrases("language")),
        messages=(Message("user", plan.topic),),
        max_tokens=400 + len(plan.topic),
        sampling={"temperature": 0},
        schema=record(motion=TEXT, negation=TEXT),
    )

    def read(data: dict[str, Any]) -> Motion | None:
        text, negation = (
            " ".join(v.split()) if isinstance(v := data.get(k), str) else "" for k in ("motion", "negation")
        )
        if not 0 < len(text) <= MAX_TOPIC_CHARACTERS or is_foreign(text, plan.language):
            return None
        usable = negation != text and len(negation) <= MAX_TOPIC_CHARACTERS
        return grammar.motion_of(text, kit.phrases, negation=negation if usable else "")

    motion, _ = await kit.caller.ask_json(plan.moderators[0], lambda _: request, "motion", read)
    return motion
