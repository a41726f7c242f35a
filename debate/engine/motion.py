"""Turn a topic into a claim and a counterclaim with the patterns in the phrase files."""

from collections.abc import Sequence

import regex

from debate.core.catalog import Phrases, Rewrite, fill
from debate.core.events import Motion
from debate.errors import InputError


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


def can_take_sides(text: str, phrases: Phrases) -> bool:
    """False for an open question, such as "What should we build?"."""
    return is_proposition(text, phrases) or not text.rstrip().endswith(("?", "？"))


def open_question_message(topic: str) -> str:
    return (
        f"“{topic}” is an open question, and the moderator cannot restate it. Give one statement to support "
        "or oppose (“We should …”), or name the alternatives with --option A --option B."
    )


def _plain(text: str) -> str:
    return " ".join(text.split()).rstrip(".。!！")


def _rewrite(rules: Sequence[Rewrite], text: str, phrases: Phrases) -> str | None:
    for rule in rules:
        if match := _match(rule.match, text, phrases):
            groups = {name: words or "" for name, words in match.groupdict().items()}
            if "aux" in groups:  # it led the question, and no longer does
                groups["aux"] = groups["aux"].lower()
            result = fill(rule.to, **groups)
            first = result.partition(" ")[0]
            return result[:1].upper() + result[1:] if first.islower() else result
    return None


def _match(pattern: str, text: str, phrases: Phrases) -> regex.Match[str] | None:
    try:
        expanded = regex.sub(r"\{\{([\w-]+)\}\}", lambda term: f"(?:{phrases.grammar.terms[term[1]]})", pattern)
        return regex.fullmatch(expanded, text, regex.IGNORECASE, timeout=2)
    except (regex.error, KeyError, TimeoutError) as error:
        raise InputError(
            f"phrases/{phrases.language}.yaml: the pattern `{pattern}` is broken or too slow ({error}). Correct it."
        ) from None
