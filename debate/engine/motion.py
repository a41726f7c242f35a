"""Turn a topic into a claim and its opposite, by the patterns in the phrase files or by asking the moderator."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import regex

from debate.core.catalog import Phrases, Rewrite, fill
from debate.core.events import Motion
from debate.core.plan import Plan, Seat
from debate.core.settings import MAX_TOPIC_CHARACTERS
from debate.engine.client import ModelClient
from debate.engine.prompts import TEXT, background, join_blocks, object_of
from debate.errors import InputError, ModelError
from debate.models.protocol import Message, Request
from debate.text import sentences
from debate.text.language import is_foreign

# Where two claims part in the middle of a token: its letters so far or, in a script without spaces, one character.
_LAST_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]$|\s*[^\s\p{Han}\p{Hiragana}\p{Katakana}]*$")


async def make_motion(plan: Plan, editor: str | None, phrases: Phrases, client: ModelClient) -> Motion:
    """The topic itself if it is a proposition; otherwise as the model `editor`, or else a pattern, restates it."""
    if options := [seat.option for seat in plan.seats if seat.option]:
        text = phrases("options", topic=plan.topic, options=" / ".join(options))
        return Motion(text=text, claim=text, counterclaim=phrases("claim-not", claim=text))
    if is_proposition(plan.topic, phrases):
        return parse_motion(plan.topic, phrases)
    if not needs_proposition(plan):
        return Motion(text=plan.topic, claim=plan.topic, counterclaim=phrases("claim-not", claim=plan.topic))
    if editor and (restated := await _restate(plan, editor, phrases, client)):
        return restated
    if plan.moderators and (question := _final_question(plan.topic, phrases)):
        return parse_motion(question, phrases)
    if plan.moderators and is_open_question(plan.topic, phrases):
        raise ModelError(open_question_message(plan.topic), code="open-question", topic=plan.topic)
    return parse_motion(guess_proposition(plan.topic, phrases) or plan.topic, phrases)


def needs_proposition(plan: Plan) -> bool:
    """Advisers can discuss any question as it stands."""
    return not plan.is_panel or any(seat.stance.side or seat.stance.claim for seat in plan.seats)


def motion_for(seat: Seat, motion: Motion, phrases: Phrases) -> Motion:
    """The motion on which `seat` is judged: its own claim, if it has one."""
    return parse_motion(seat.stance.claim, phrases) if seat.stance.claim else motion


def is_proposition(topic: str, phrases: Phrases) -> bool:
    """Whether `topic` can surely be supported or opposed as it stands."""
    return any(_match(pattern, _plain(topic), phrases) for pattern in phrases.grammar.proposition)


def parse_motion(text: str, phrases: Phrases, *, negation: str = "") -> Motion:
    """The motion `text`, with each side's position as a plain statement."""
    claim = _rewrite(phrases.grammar.statement, _plain(text), phrases) or _plain(text)
    if claim.endswith(("?", "？")):
        yes, no = phrases("claim-yes", question=claim), phrases("claim-no", question=claim)
        return Motion(text=text, claim=yes, counterclaim=no)
    opposite = _plain(negation) or _rewrite(phrases.grammar.negation, claim, phrases)
    return Motion(text=text, claim=claim, counterclaim=opposite or phrases("claim-not", claim=claim))


def guess_proposition(topic: str, phrases: Phrases) -> str | None:
    """A proposition made from a bare subject or an either-or, if a rule covers it."""
    return _rewrite(phrases.grammar.last_resort, _plain(topic), phrases)


def mirror_claim(claim: str, phrases: Phrases) -> str | None:
    """For a claim against something, the opposite claim in its favour (empty if there is none). Else None."""
    return _rewrite(phrases.grammar.mirror, claim, phrases)


def opposed_claims(motion: Motion, phrases: Phrases) -> tuple[str, str]:
    """Two statements that start alike, for a model to choose between. They are never shown as a side's position."""
    if motion.counterclaim != phrases("claim-not", claim=motion.claim):
        return motion.claim, motion.counterclaim
    if opposite := _rewrite(phrases.grammar.loose_negation, motion.claim, phrases):
        return motion.claim, opposite
    return phrases("claim-true", claim=motion.claim), phrases("claim-false", claim=motion.claim)


def contrast(claims: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The start that the claims share, and the word with which each goes on."""
    shared = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*claims, strict=False)))
    stem = _LAST_TOKEN.sub("", claims[0][:shared], count=1)
    return stem, tuple(claim[len(stem) :].strip().partition(" ")[0] for claim in claims)


def is_open_question(topic: str, phrases: Phrases) -> bool:
    """Whether `topic` is a question that no pattern makes a proposition of, such as "What should we build?"."""
    text = guess_proposition(topic, phrases) or topic
    is_question = text.rstrip().endswith(("?", "？"))
    return is_question and not is_proposition(text, phrases) and not _final_question(topic, phrases)


def open_question_message(topic: str) -> str:
    return (
        f"“{topic}” is an open question, and the moderator cannot restate it. Give one statement to support "
        "or oppose (“We should …”), or name the alternatives with --option A --option B."
    )


def _final_question(topic: str, phrases: Phrases) -> str | None:
    """The yes-or-no question that ends a topic of several sentences."""
    *before, last = sentences.split(topic, phrases.language)
    return last.strip() if before and is_proposition(last, phrases) else None


async def _restate(plan: Plan, model: str, phrases: Phrases, client: ModelClient) -> Motion | None:
    request = Request(
        system=join_blocks(phrases("restate"), phrases("language"), background(plan, None, phrases)),
        messages=(Message("user", plan.topic),),
        max_tokens=400 + len(plan.topic),
        sampling={"temperature": 0},
        schema=object_of(motion=TEXT, negation=TEXT),
    )

    def read(data: dict[str, Any]) -> Motion | None:
        text, negation = (
            " ".join(v.split()) if isinstance(v := data.get(k), str) else "" for k in ("motion", "negation")
        )
        if not 0 < len(text) <= MAX_TOPIC_CHARACTERS or is_foreign(text, plan.language):
            return None
        usable = negation != text and len(negation) <= MAX_TOPIC_CHARACTERS
        return parse_motion(text, phrases, negation=negation if usable else "")

    return (await client.ask_json(model, lambda _: request, "motion", read))[0]


def _plain(text: str) -> str:
    return " ".join(text.split()).rstrip(".。!！")


def _rewrite(rules: Sequence[Rewrite], text: str, phrases: Phrases) -> str | None:
    for rule in rules:
        if match := _match(rule.match, text, phrases):
            groups = {name: words or "" for name, words in match.groupdict().items()}
            if "aux" in groups:  # it was capitalised as the first word of the question
                groups["aux"] = groups["aux"].lower()
            result = fill(rule.to, **groups)
            first = result.partition(" ")[0]
            return result[:1].upper() + result[1:] if first.islower() else result
    return None


def _expand(pattern: str, phrases: Phrases) -> str:
    terms = phrases.grammar.terms
    return regex.sub(r"\{\{([\w-]+)\}\}", lambda term: f"(?:{_expand(terms[term[1]], phrases)})", pattern)


def _match(pattern: str, text: str, phrases: Phrases) -> regex.Match[str] | None:
    try:
        return regex.fullmatch(_expand(pattern, phrases), text, regex.IGNORECASE, timeout=2)
    except (regex.error, KeyError, TimeoutError, RecursionError) as error:
        raise InputError(
            f"phrases/{phrases.language}.yaml: the pattern `{pattern}` is broken or too slow ({error}). Correct it."
        ) from None
