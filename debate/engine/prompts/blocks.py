"""The parts that prompts are built from: quoted text, the background and shortened speeches."""

import re
from collections.abc import Sequence

from debate.core.config.catalog import Phrases
from debate.core.events import Motion
from debate.core.plan import Plan
from debate.text import sentences
from debate.text.sentences import estimate_tokens, truncate_tokens
from debate.text.terms import terms

_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:speech|source|memory|claim)\b)", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;:](?= (?:and|but|while|which|such|as|so|thereby|rather|especially|\w+ing)\b)|[、—]| - ")
_NO_MARKUP = str.maketrans("", "", '<>"')
_POINT_TOKENS = 30


def background(plan: Plan, motion: Motion | None, phrases: Phrases) -> str:
    """What the user said besides the motion. That includes the topic, if restating it lost any of its words."""
    is_lost = motion and plan.moderators and not set(terms(plan.topic)) <= set(terms(motion.text))
    return join_lines(
        phrases("asked", text=plan.topic) if is_lost else "",
        phrases("background", text=plan.context) if plan.context else "",
        *(phrases("note", round=note.round - 1, text=note.text) for note in plan.notes),
    )


def quoted(tag: str, text: str, **attributes: object) -> str:
    """`text` between tags that nothing inside it can close."""
    names = "".join(f' {name}="{str(value).translate(_NO_MARKUP)}"' for name, value in attributes.items())
    return f"<{tag}{names}>\n{_OUR_TAGS.sub('&lt;', text)}\n</{tag}>"


def join_blocks(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def join_lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def fit_texts(texts: Sequence[str], budget: int, language: str) -> list[str]:
    """Cut each text at a sentence end so that together they fit. Long texts get the tokens that short ones leave."""
    fitted = list(texts)
    for done, index in enumerate(sorted(range(len(texts)), key=lambda index: estimate_tokens(texts[index]))):
        fitted[index] = truncate_tokens(texts[index], budget // (len(texts) - done), language)
        budget -= estimate_tokens(fitted[index])
    return fitted


def main_point(text: str, language: str) -> str:
    """The first sentence of `text`, verbatim, cut at a clause if it is long."""
    first = " ".join(next(iter(sentences.split(text.strip(), language)), "").split())
    if estimate_tokens(first) > _POINT_TOKENS:
        ends = [end.start() for end in _CLAUSE_END.finditer(first) if estimate_tokens(first[: end.start()]) >= 12]
        fitting = [end for end in ends if estimate_tokens(first[:end]) <= _POINT_TOKENS]
        first = first[: fitting[-1]] if fitting else first[: ends[0]] if ends else first
    if len(first) > 240:
        first = first[:240].rsplit(" ", 1)[0] + "…"
    return first.strip(" .。,、:;!").replace('"', "'")
