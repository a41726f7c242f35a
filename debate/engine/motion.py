"""Turn a topic into a claim and its opposite, by the patterns in the phrase files or by asking the moderator."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import Literal

import regex

from debate.core.config.catalog import Phrases, Rewrite, fill
from debate.core.events import Motion
from debate.core.plan import Plan, Seat
from debate.engine.client import ModelClient
from debate.engine.prompts.blocks import background, join_blocks
from debate.errors import ModelError
from debate.models.protocol import Message, Request
from debate.models.structured import StructuredReply
from debate.text import sentences
from debate.text.language import detect, is_foreign
from debate.text.patterns import read_pattern
from debate.text.terms import terms, words

Form = Literal["statement", "yes-no", "open", "unknown"]

# Where two claims part in the middle of a token: its letters so far or, in a script without spaces, one character.
_LAST_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]$|\s*[^\s\p{Han}\p{Hiragana}\p{Katakana}]*$")
_QUESTION_MARK = regex.compile(r"""(?:[?？؟]|(?<=\p{Greek});)[\s!！*_"”)）]*\Z""")
_FULL_SENTENCE = regex.compile(r"(?:\S+\s+){3,}\S*[^\s.]\.\s*")
# Figures, titles and runs of capitalised words. The last are no sign of a name in German.
_FIGURE = r"\d+(?:[.,]\d+)*|『[^』]+』|「[^」]+」"
_NAME = r"(?<!^|\p{Latin})\p{Lu}[\p{Latin}\p{Cyrillic}\p{Greek}\d]+(?: [\p{Lu}\d][\p{Latin}\d.]*)*"
_MIN_STATEMENT_WORDS = 3  # a local model calls even "Remote work" a statement
_MAX_ADDED_TOKENS = 30
_MAX_TITLE_CHARACTERS = 200


class Restated(StructuredReply):
    motion: str = ""
    negation: str = ""


class QuestionKind(StructuredReply):
    kind: Literal["yes-no", "open"]


class RestatedSubject(StructuredReply):
    kind: Literal["statement", "subject"] = "subject"
    motion: str = ""
    negation: str = ""


async def make_motion(plan: Plan, phrases: Phrases, client: ModelClient) -> Motion | None:
    """A statement or a yes-or-no question as it stands. Otherwise the moderator, or a pattern, restates it.

    None for an open question, if the seats can propose its options.
    """
    topic = plan.topic
    if plan.options:
        text = phrases("options", topic=topic, options=" / ".join(plan.options))
        return Motion(text=text, claim=text, counterclaim=phrases("claim-not", claim=text))
    form = form_of(topic, phrases)
    if form == "yes-no" and plan.moderators and len(topic) > _MAX_TITLE_CHARACTERS:
        topic = question_in(topic, phrases) or topic  # prompts and the report give the whole topic beside it
    if form in ("statement", "yes-no") or plan.as_worded:
        return parse_motion(topic, phrases)
    if not needs_proposition(plan):
        return Motion(text=topic, claim=topic, counterclaim=phrases("claim-not", claim=topic))
    is_question = form == "open" or question_in(topic, phrases) is not None
    if form == "unknown" and is_question and plan.moderators:
        form = await client.with_fallback(plan.moderators[0], partial(_classify, topic, phrases, client))
    if form == "yes-no":
        return parse_motion(topic, phrases)
    if form == "open" and can_propose(plan):
        return None
    restate = partial(_restate, plan, form, phrases, client)
    if plan.moderators and (restated := await client.with_fallback(plan.moderators[0], restate)):
        return restated
    guess = guess_proposition(topic, phrases)
    if plan.moderators and not guess and is_question:
        raise open_question_error(topic, "the moderator cannot restate it")
    return parse_motion(guess or topic, phrases)


def can_propose(plan: Plan) -> bool:
    """Whether an open question gets options: that takes two seats with a side, and none with a claim of its own."""
    sides = [seat.stance.side for seat in plan.seats if seat.camp]
    return bool(plan.moderators) and len(sides) > 1 and "for" in sides and not any(s.stance.claim for s in plan.seats)


def open_question_error(topic: str, problem: str) -> ModelError:
    return ModelError(
        f"“{topic}” is an open question, and {problem}. Give one statement to support or oppose (“We should …”), "
        "or name the alternatives with --option A --option B.",
        code="open-question",
        topic=topic,
    )


def needs_proposition(plan: Plan) -> bool:
    """Advisers can discuss any question as it stands."""
    return not plan.is_panel or any(seat.stance.side or seat.stance.claim for seat in plan.seats)


def motion_for(seat: Seat, motion: Motion, phrases: Phrases) -> Motion:
    """The motion on which `seat` is judged: its own claim, if it has one."""
    return parse_motion(seat.stance.claim, phrases) if seat.stance.claim else motion


def form_of(topic: str, phrases: Phrases) -> Form:
    """What `topic` is by its grammar. It is `unknown` where only the meaning can tell, as with "tea or coffee"."""
    grammar, question = phrases.grammar, question_in(topic, phrases)
    text = question or topic
    if question and _matches(grammar.yes_no, question, phrases):
        return "yes-no"
    if _matches(grammar.open, text, phrases):
        return "open"
    # In a language whose question words are not listed, any question may be open.
    listed = [phrases.question_words.get(language, "") for language in {phrases.language, detect(text)}]
    may_be_open = _matches([f".*(?:{each}).*" for each in listed], text, phrases)
    if question:
        return "unknown" if may_be_open else "yes-no"
    is_sentence = _FULL_SENTENCE.fullmatch(topic) and (phrases.is_translated or not may_be_open)
    return "statement" if is_sentence or _matches(grammar.proposition, topic, phrases) else "unknown"


def is_proposition(topic: str, phrases: Phrases) -> bool:
    """Whether `topic` can surely be supported or opposed as it stands."""
    return form_of(topic, phrases) in ("statement", "yes-no")


def parse_motion(text: str, phrases: Phrases, *, negation: str = "") -> Motion:
    """The motion `text`, with each side's position as a plain statement."""
    question = question_in(text, phrases)
    plain = _plain(question or text)
    claim = _rewrite(phrases.grammar.statement, plain, phrases) or plain
    if question and (
        claim == plain or _QUESTION_MARK.search(claim) or _matches(phrases.grammar.quoted, plain, phrases)
    ):
        yes, no = phrases("claim-yes", question=plain), phrases("claim-no", question=plain)
        return Motion(text=text, claim=yes, counterclaim=no)
    opposite = _plain(negation) or _rewrite(phrases.grammar.negation, claim, phrases)
    return Motion(text=text, claim=claim, counterclaim=opposite or phrases("claim-not", claim=claim))


def guess_proposition(topic: str, phrases: Phrases) -> str | None:
    """A proposition made from a bare subject or an either-or, if a rule covers it."""
    return _rewrite(phrases.grammar.last_resort, _plain(topic), phrases)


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


def asked_text(plan: Plan, motion: Motion) -> str:
    """What is to be decided. The motion of a choice also lists the options, so its topic stands in."""
    return plan.topic if plan.options else motion.text


def asks_for_judgment(topic: str, phrases: Phrases) -> bool:
    return _matches(phrases.grammar.judgment, topic, phrases)


def question_in(topic: str, phrases: Phrases) -> str | None:
    """The sentence of `topic` that asks: the last question, apart from a follow-up such as "If so, when?"."""
    grammar = phrases.grammar
    *before, last = [part.strip() for part in sentences.split(topic, phrases.language)] or [""]
    questions = [part for part in before if _QUESTION_MARK.search(part) or part.endswith("か。")]
    if _QUESTION_MARK.search(last) or _matches(grammar.yes_no, last, phrases) or last.endswith(("か", "か。")):
        questions.append(last)
    main = [question for question in questions if not _matches(grammar.follow_up, question, phrases)] or questions
    return main[-1] if main else None


async def _classify(question: str, phrases: Phrases, client: ModelClient, model: str) -> Form:
    """It stays `unknown` if the reply cannot be read."""
    request = Request(
        system=phrases("question-kind"),
        messages=(Message("user", question),),
        max_tokens=50,
        sampling={"temperature": 0},
    )
    reply = await client.ask_for(QuestionKind, model, request, "motion")
    return reply.kind if reply else "unknown"


async def _restate(plan: Plan, form: Form, phrases: Phrases, client: ModelClient, model: str) -> Motion | None:
    """None if the model twice gives more than a restatement. It may also find that the topic is a statement."""
    topic, is_question = plan.topic, question_in(plan.topic, phrases) is not None
    output: type[Restated | RestatedSubject] = Restated
    classify = ""
    if form == "unknown" and not is_question and len(words(topic)) >= _MIN_STATEMENT_WORDS:
        output, classify = RestatedSubject, phrases("restate-subject")

    def motion_in(reply: Restated | RestatedSubject) -> Motion | None:
        text, negation = " ".join(reply.motion.split()), " ".join(reply.negation.split())
        if isinstance(reply, RestatedSubject) and reply.kind == "statement":
            text = topic
        elif not _only_restates(text, topic, plan, phrases, new_names=1 if is_question or form == "open" else 0):
            return None
        usable = _plain(negation) != _plain(text) and _only_restates(negation, text, plan, phrases, new_names=0)
        return parse_motion(text, phrases, negation=negation if usable else "")

    def request(correction: str) -> Request:
        given = background(plan, None, phrases)
        return Request(
            system=join_blocks(phrases("restate"), classify, correction, phrases("language"), given),
            messages=(Message("user", topic),),
            max_tokens=400 + len(topic),
            sampling={"temperature": 0},
        )

    # The first reply is cached even if it is rejected, so that a rerun takes the same path.
    reply = await client.ask_for(output, model, request(""), "motion", tries=1)
    if not (reply and motion_in(reply)):
        again = request(phrases("restate-again"))
        reply = await client.ask_for(output, model, again, "motion", accepts=motion_in, tries=1)
    return motion_in(reply) if reply else None


def _only_restates(text: str, original: str, plan: Plan, phrases: Phrases, *, new_names: int) -> bool:
    """Whether `text` is one short statement about `original`, with no reason and few names or figures of its own.

    The answer to an open question can itself be a name or a figure.
    """
    given = f"{original} {plan.topic} {plan.context or ''}"
    known, reasons = set(terms(given)), phrases.grammar.gives_reason
    names = regex.findall(_FIGURE if plan.language == "de" else f"{_NAME}|{_FIGURE}", text)
    asked = question_in(original, phrases) or original
    is_comparable = terms(original) and not is_foreign(original, plan.language)
    return (
        len(sentences.split(text, plan.language)) == 1
        and not question_in(text, phrases)
        and not is_foreign(text, plan.language)
        and sentences.estimate_tokens(text) <= sentences.estimate_tokens(asked) + _MAX_ADDED_TOKENS
        and sum(1 for name in set(names) if not known.issuperset(terms(name))) <= new_names
        and (_matches(reasons, original, phrases) or not _matches(reasons, text, phrases))
        and not (is_comparable and known.isdisjoint(terms(text)))
    )


def _matches(patterns: Sequence[str], text: str, phrases: Phrases) -> bool:
    return any(_match(pattern, _plain(text), phrases) for pattern in patterns)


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


def _match(pattern: str, text: str, phrases: Phrases) -> regex.Match[str] | None:
    named = tuple(phrases.grammar.terms.items())
    return read_pattern(pattern, f"phrases/{phrases.language}.yaml", named).fullmatch(text)
