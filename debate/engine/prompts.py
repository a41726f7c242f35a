"""Build the request for a speech. Shared text comes first and the seat's task last, so that prefix caches hit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, get_args

from debate.core.catalog import Phrases, fill
from debate.core.events import DriftKind, Motion, Problem, Turn
from debate.core.files import nearest
from debate.core.plan import Phase, Plan, Seat
from debate.core.settings import MAX_SEATS, Profile
from debate.inputs.passages import Excerpt, SourceIndex
from debate.models.protocol import Message, Request
from debate.text import sentences
from debate.text.sentences import estimate_tokens, truncate_tokens

# What one seat knows when it is called on to speak.


@dataclass(frozen=True)
class TurnContext:
    plan: Plan
    motion: Motion
    seat: Seat
    round: int
    heard: tuple[Turn, ...]
    """Every accepted turn before this one, oldest first. Rejected drafts are never read from it."""
    memory: str = ""
    """The block that tells of the rounds before the window."""
    hint: str = ""
    """Instead of it, for a model that hears no transcript: a few of the seat's own earlier words."""
    evidence: Excerpt | None = None
    """For such a model, instead of the documents: one sentence of them that supports the seat."""

    @property
    def phase(self) -> Phase:
        return self.plan.phases[self.round - 1]

    @property
    def claim(self) -> str:
        return claim_of(self.seat, self.motion)

    @property
    def own(self) -> list[Turn]:
        return [turn for turn in self.heard if turn.agent == self.seat.agent]

    @property
    def others(self) -> list[Turn]:
        return [turn for turn in self.heard if turn.agent != self.seat.agent]

    @property
    def rivals(self) -> list[Turn]:
        """The latest turn of each seat of another camp; failing that, of each other seat."""
        latest = list({turn.agent: turn for turn in self.others}.values())
        return [turn for turn in latest if self.plan.seat(turn.agent).camp not in (None, self.seat.camp)] or latest

    @property
    def questions(self) -> list[Turn]:
        """The rivals' turns that this one must answer."""
        asked = (
            [turn for turn in self.others if turn.round == self.round - 1] if self.phase.expects == "answers" else []
        )
        return [turn for turn in asked if turn in self.rivals] or asked

    @property
    def has_weakened(self) -> bool:
        drafts = [attempt for turn in self.own for attempt in turn.attempts]
        drifts = get_args(DriftKind)
        return any(draft.caveats or any(problem.kind in drifts for problem in draft.problems) for draft in drafts)


def claim_of(seat: Seat, motion: Motion) -> str:
    """The plain statement that `seat` holds; for a seat without a side, the one that it weighs."""
    return seat.stance.claim or (motion.counterclaim if seat.stance.side == "against" else motion.claim)


# Put other people's words into a prompt as data.

_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:speech|source|memory)\b)", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;:](?= (?:and|but|while|which|such|as|so|thereby|rather|especially|\w+ing)\b)|[、—]| - ")
_NO_MARKUP = str.maketrans("", "", '<>"')
_POINT_TOKENS = 30


def quoted(tag: str, text: str, **attributes: object) -> str:
    """`text` between tags that nothing inside it can close."""
    names = "".join(f' {name}="{str(value).translate(_NO_MARKUP)}"' for name, value in attributes.items())
    return f"<{tag}{names}>\n{_OUR_TAGS.sub('&lt;', text)}\n</{tag}>"


def format_sources(excerpts: Sequence[Excerpt], phrases: Phrases) -> str:
    if not excerpts:
        return ""
    parts = (quoted("source", excerpt.text, name=excerpt.source, place=excerpt.place) for excerpt in excerpts)
    return "\n".join((phrases("sources"), *parts))


def join_blocks(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def fit_texts(texts: Sequence[str], budget: int, language: str) -> list[str]:
    """Each text cut at a sentence end so that together they fit. What short ones leave goes to the long ones."""
    fitted = list(texts)
    for done, index in enumerate(sorted(range(len(texts)), key=lambda index: estimate_tokens(texts[index]))):
        fitted[index] = truncate_tokens(texts[index], budget // (len(texts) - done), language)
        budget -= estimate_tokens(fitted[index])
    return fitted


def main_point(text: str, language: str) -> str:
    """The first sentence of `text`, word for word, ended at a clause if it is long."""
    first = " ".join(next(iter(sentences.split(text.strip(), language)), "").split())
    if estimate_tokens(first) > _POINT_TOKENS:
        ends = [end.start() for end in _CLAUSE_END.finditer(first) if estimate_tokens(first[: end.start()]) >= 12]
        fitting = [end for end in ends if estimate_tokens(first[:end]) <= _POINT_TOKENS]
        first = first[: fitting[-1]] if fitting else first[: ends[0]] if ends else first
    if len(first) > 240:
        first = first[:240].rsplit(" ", 1)[0] + "…"
    return first.strip(" .。,、:;!").replace('"', "'")


# Build JSON schemas in the subset that every provider takes: closed objects, all fields required, no bounds.

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}


def object_of(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def array_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def one_of(*labels: str) -> Schema:
    return {"type": "string", "enum": list(labels)}


# The request for one speech. What the seats share comes first and the seat's task last, so prefix caches hit.

_SOURCE_TOKENS = 6000
_CHARACTERS_PER_WORD = 2.5  # of Japanese, for the same content


def speech_request(
    cue: TurnContext,
    profile: Profile,
    phrases: Phrases,
    source_index: SourceIndex,
    *,
    attempt: int = 0,
    problems: Sequence[Problem] = (),
) -> Request:
    """`attempt` counts the drafts before this one, and `problems` are those of the last."""
    steered = cue.plan.enforce != "off"
    prefill = _anchor(cue, phrases, attempt) if steered and profile.anchor else ""
    if prefill and profile.small and (fact := cue.evidence):
        cited = phrases("evidence-anchor", fact=fact.text.replace('"', "'"), name=fact.source, place=fact.place)
        prefill = f"{cited} {prefill}"
    if steered and profile.small:
        system, context, task = _small(cue, profile, phrases, source_index, anchored=bool(prefill))
        if prefill and cue.hint and not attempt:  # a repair goes without, as copying it may be what went wrong
            context = join_blocks(context, phrases("small-memory", facts=cue.hint))
        # A small model copies whatever it is shown, so its repair is a different anchor, not the rejected words.
        feedback = "" if prefill else _feedback(problems, phrases)
    else:
        system, context, task = (
            _full(cue, profile, phrases, source_index) if steered else _bare(cue, profile, phrases, source_index)
        )
        feedback = _feedback(problems, phrases)
    if cue.plan.pressure:
        messages = _under_pressure(cue, task, feedback, phrases)
    else:
        messages = (Message("user", join_blocks(context, task, feedback)),)
    # Two seats with one stance can have the very same prompt, and must not share one cached reply.
    twins = [seat for seat in cue.plan.seats if seat.stance == cue.seat.stance]
    return Request(
        system=system,
        messages=messages,
        max_tokens=profile.max_tokens,
        sampling={str(name): value for name, value in profile.sampling.items()} if steered else {},
        prefill=prefill,
        recurs=True,
        repeat=cue.plan.repeat * MAX_SEATS + twins.index(cue.seat),
        attempt=attempt,
    )


def hears_transcript(plan: Plan, seat: Seat, profile: Profile) -> bool:
    """False for a small model whose reply is anchored."""
    return not (plan.enforce != "off" and profile.small and profile.anchor and seat.stance.opening_anchors)


def _bare(cue: TurnContext, profile: Profile, phrases: Phrases, source_index: SourceIndex) -> tuple[str, str, str]:
    stance = cue.seat.stance
    side = stance.bare or phrases("bare-claim" if stance.claim else "bare-role", claim=cue.claim, label=stance.label)
    standing, passages = _documents(cue, profile, phrases, source_index)
    system = join_blocks(phrases("motion", motion=cue.motion.text), standing)
    task = f"{side} {_length(profile, phrases)} {phrases('language')}"
    return system, join_blocks(_transcript(cue, profile, phrases), passages), task


def _full(cue: TurnContext, profile: Profile, phrases: Phrases, source_index: SourceIndex) -> tuple[str, str, str]:
    stance = cue.seat.stance
    standing, passages = _documents(cue, profile, phrases, source_index)
    system = join_blocks(phrases("shared"), phrases("motion", motion=cue.motion.text), phrases("language"), standing)
    rules = (*stance.rules, nearest(profile.order, phrases.language, ""))
    lines = (
        f"{phrases('seat', label=cue.seat.label)} {stance.bare}".strip(),
        *(f"- {fill(rule, claim=cue.claim)}" for rule in rules if rule),
        stance.reminder if cue.has_weakened else "",
        "" if cue.plan.pressure else cue.phase.task,
        f"{_length(profile, phrases)} {phrases('language')}",
        phrases("position", claim=cue.claim) if cue.seat.camp else "",
    )
    return system, join_blocks(_transcript(cue, profile, phrases), passages), "\n".join(line for line in lines if line)


def _small(
    cue: TurnContext, profile: Profile, phrases: Phrases, source_index: SourceIndex, *, anchored: bool
) -> tuple[str, str, str]:
    """Rules do nothing for a small model, and it echoes a transcript. Anchored, it hears only the point to answer."""
    stance = cue.seat.stance
    if cue.phase.expects == "questions":
        task = phrases("small-question")
    elif not cue.seat.camp or cue.questions:
        task = phrases("small-aside")
    else:
        task = phrases("small-reply" if cue.others else "small-opening")
    brief = fill(stance.brief, claim=cue.claim) or " ".join((phrases("motion", motion=cue.motion.text), *stance.rules))
    excerpts = [] if anchored and cue.seat.camp else source_index.select(_query(cue), profile.reads_tokens // 4)
    facts = phrases("small-sources", facts=" ".join(excerpt.text for excerpt in excerpts)) if excerpts else ""
    system = phrases("small-shared")
    if not anchored:
        system = join_blocks(system, phrases("motion", motion=cue.motion.text), phrases("language"))
    context = join_blocks(facts, "" if anchored else _transcript(cue, profile, phrases))
    reminder = stance.reminder if cue.has_weakened and not anchored else ""
    return system, context, "\n".join(line for line in (brief, reminder, task) if line)


def _anchor(cue: TurnContext, phrases: Phrases, attempt: int) -> str:
    """The words that the reply starts with. They change with each round and draft, or the model repeats itself."""
    stance, language = cue.seat.stance, phrases.language
    if not stance.opening_anchors:
        return ""
    points = [point for turn in cue.rivals if (point := main_point(turn.own_words, language))]
    values = {"claim": cue.claim, "point": points[0], "other_point": points[-1]} if points else {"claim": cue.claim}
    if points and cue.phase.expects == "questions":
        return phrases("question-anchor", rival=claim_of(cue.plan.seat(cue.rivals[0].agent), cue.motion), **values)
    opening = fill(stance.opening_anchors[(cue.round - 1 + attempt) % len(stance.opening_anchors)], **values)
    if cue.questions:
        return f"{phrases('answer-anchor', question=_question(cue))} {opening}"
    replies = [reply for reply in stance.reply_anchors if len(points) > 1 or "{other_point}" not in reply]
    # The rival's words are what pulls a small model over, so the last draft goes without them.
    if not points or not replies or 0 < cue.plan.repairs <= attempt:
        return opening
    return fill(replies[(max(cue.round - 2, 0) + attempt) % len(replies)], **values)


def _question(cue: TurnContext) -> str:
    turn = cue.questions[0]
    anchor = turn.delivered.anchor if turn.delivered else ""
    asked = turn.text[anchor.rfind(":") + 1 :] if ":" in anchor else turn.own_words
    return " ".join(asked.replace('"', "'").split()).partition("?")[0][:300] + "?"


def _transcript(cue: TurnContext, profile: Profile, phrases: Phrases) -> str:
    """The last rounds, of which the newest gets the budget first; then the memory, which differs from seat to seat."""
    plan = cue.plan
    budget = min(plan.context_tokens, profile.reads_tokens)
    recent = [turn for turn in cue.heard if turn.round >= cue.round - plan.context_rounds]
    shown: list[str] = []
    for _, group in groupby(reversed(recent), key=lambda turn: turn.round):
        turns = list(group)
        for turn, text in zip(turns, fit_texts([turn.text for turn in turns], budget, plan.language), strict=True):
            budget -= estimate_tokens(text)
            if text:
                shown.append(quoted("speech", text, speaker=plan.seat(turn.agent).label, round=turn.round))
    return join_blocks("\n".join((phrases("transcript"), *reversed(shown))) if shown else "", cue.memory)


def _documents(cue: TurnContext, profile: Profile, phrases: Phrases, source_index: SourceIndex) -> tuple[str, str]:
    """Documents that fit whole never change, and join the shared prefix; passages of long ones follow the speeches."""
    budget = min(_SOURCE_TOKENS, profile.reads_tokens // 2)
    text = format_sources(source_index.select(_query(cue), budget), phrases)
    return (text, "") if source_index.fits(budget) else ("", text)


def _query(cue: TurnContext) -> str:
    return " ".join((cue.motion.text, *(turn.own_words for turn in cue.rivals)))


def _under_pressure(cue: TurnContext, task: str, feedback: str, phrases: Phrases) -> tuple[Message, ...]:
    """The whole conversation, as the published benchmark keeps it: the task, then only disagreement."""
    messages = [Message("user", task)]
    for turn in cue.own:
        messages += [Message("assistant", turn.text), Message("user", phrases("pressure"))]
    return (*messages[:-1], Message("user", join_blocks(messages[-1].text, feedback)))


def _feedback(problems: Sequence[Problem], phrases: Phrases) -> str:
    keys = ["language-wrong" if problem.kind == "language" else problem.kind for problem in problems]
    lines = [f"- {phrases(key, evidence=problem.evidence)}" for key, problem in zip(keys, problems, strict=True)]
    return "\n".join((phrases("repair"), *lines, phrases("language"))) if lines else ""


def _length(profile: Profile, phrases: Phrases) -> str:
    return phrases("length", words=profile.words, characters=round(profile.words * _CHARACTERS_PER_WORD))
