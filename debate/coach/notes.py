"""The three notes on a conversation: the user's edits, and rewrites that keep what the user wrote."""

from collections.abc import Mapping, Sequence

from debate.coach.prompts import MAX_NOTE_CHARACTERS
from debate.core.storage.conversations import Conversation, Notes
from debate.engine.memory.recall import joined
from debate.errors import InputError
from debate.text import language, sentences
from debate.text.redaction import without_secrets
from debate.text.safe import one_line

_FULL_STOPS = tuple(".!?。！？")


def parse_notes(given: Sequence[str]) -> dict[str, str]:
    """Parse notes given as NAME=TEXT."""
    notes = {}
    for each in given:
        name, equals, text = each.partition("=")
        name, text = name.strip().casefold(), "\n".join(filter(None, map(one_line, without_secrets(text).splitlines())))
        if not equals or name not in Notes.model_fields:
            raise InputError(f"`{each[:40]}` names no note. Write user=TEXT, partner=TEXT or summary=TEXT.")
        if len(text) > MAX_NOTE_CHARACTERS:
            message = f"The note `{name}` has {len(text):,} characters. Shorten it to {MAX_NOTE_CHARACTERS}."
            raise InputError(message, code="text-length", most=MAX_NOTE_CHARACTERS)
        notes[name] = text
    return notes


def edited(edits: Mapping[str, str], old: Conversation) -> dict[str, object]:
    """The fields that change with the user's edits. Sentences that they left as the coach wrote them stay its own."""
    written, coachs = dict(old.written), coach_part(old)
    for name, text in edits.items():
        written[name] = tuple(_without(text, getattr(coachs, name)))
    return {"notes": old.notes.model_copy(update=edits), "written": written}


def user_part(conversation: Conversation) -> Notes:
    return Notes(**{name: conversation.own_note(name) for name in conversation.written})


def coach_part(conversation: Conversation) -> Notes:
    own = conversation.own_note
    return Notes(**{name: "".join(_without(text, own(name))).strip() for name, text in conversation.notes})


def rewritten(new: Notes, before: Notes, now: Conversation) -> Notes:
    """The user's sentences, and then those of `new` that fit. A note edited since `before` is left as it is."""

    def merge(name: str, text: str) -> str:
        if getattr(now.notes, name) != getattr(before, name):
            return str(getattr(now.notes, name))
        own, added = now.own_note(name), ""
        for sentence in _without(text, own):
            if len(own) + len(added + sentence.rstrip()) + bool(own) > MAX_NOTE_CHARACTERS:
                break
            added += sentence
        # A line of the user's may have no full stop, and must not run on into the coach's first sentence.
        is_prose = "\n" not in own and own.endswith(_FULL_STOPS)
        return (joined(own, added) if is_prose else f"{own}\n{added}").strip()

    return Notes(**{name: merge(name, text) for name, text in new})


def _without(text: str, other: str) -> list[str]:
    """The sentences of `text` that `other` lacks, each with the white space after it."""
    known = {sentence.strip() for sentence in _sentences(other)}
    return [sentence for sentence in _sentences(text) if sentence.strip() not in known]


def _sentences(text: str) -> list[str]:
    return [each for line in text.splitlines(keepends=True) for each in sentences.split(line, language.detect(line))]
