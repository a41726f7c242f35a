"""Read a model's raw output: remove its reasoning, end it at its end token, and find its JSON or its odds."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

# A server with the wrong chat template lets these through, and the model then writes the next turns too.
_END_TOKENS = (
    r"<\|(?:im_end|im_start|eot_id|eom_id|end|return|endoftext|end_of_text|end_of_turn|end_of_turn_token|user)\|>"
    r"|</s>|</response>|<eos>|<(?:end|start)_of_turn>|<turn\|>|<｜end▁of▁sentence｜>|\[\|endofturn\|\]"
)
_OBJECT_THEN_END = re.compile(rf"\}}\s*(?:{_END_TOKENS})", re.IGNORECASE)
_THINKING_ALOUD = re.compile(
    r"(?:(?:okay|ok|alright|hmm|first|so)\W+)*(?:the user (?:wants|asks|asked|is asking)\b"
    r"|(?:I|we) need to (?:write|craft|produce) (?:an?|the|my) (?:\w+ )?(?:speech|rebuttal|response|reply|opening))",
    re.IGNORECASE,
)
_TAG_NAMES = r"(?:\w{1,8}:)?(think|thinking|thought|thoughts|reasoning|scratchpad)"
_MARKER = re.compile(
    rf"""(?<!`)(?:  # in backticks, a tag is only quoted
      (?P<open> <{_TAG_NAMES}(?:\s[^<>/]{{0,32}})?> | \[think\] | ◁think▷
        | <\|(?:begin_of_thought|start_thinking)\|> | <\|channel\|?>(?:analysis|commentary|thought) )
    | (?P<close> </{_TAG_NAMES}\s?> | \[/think\] | ◁/think▷
        | <\|(?:end_of_thought|end_thinking)\|> | <\|channel\|>final | <channel\|> | assistantfinal )
    | (?P<end> {_END_TOKENS} )
    | <response> | <{_TAG_NAMES}\s?/> | <\|start\|>assistant | <\|constrain\|>json
    | <\|(?:message|begin_of_solution|end_of_solution|start_response|end_response)\|>
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_MARKER_START = re.compile(r"[`<\[◁]")
_MAX_MARKER_LENGTH = 56
_MAX_OBJECTS = 200
_JSON_TOKEN = re.compile(r"""[{}]|"(?:[^"\\]|\\.)*+"?|(?<=[{\[,:])\s*+'(?:[^'\\]|\\.)*+'(?=\s*[,:}\]])""", re.DOTALL)


class ReasoningFilter:
    """Removes reasoning from streamed text, wherever the chunk boundaries fall.

    Some chat templates open the reasoning themselves, so that only its end is marked. Until that marker arrives it
    looks like the answer, so with `buffer` no text is released before the first closing marker.
    """

    def __init__(self, *, buffer: bool = False) -> None:
        self.saw_unopened = False
        """Whether a closing marker came without an opening one."""
        self._buffer = buffer
        self._pending = ""
        self._open_tag: str | None = None
        self._closed = False
        self._answer = ""
        self._before_stray = ""
        self._shown = 0
        self.ended = False
        """Whether an end token came after some of the answer. The text after it is dropped."""

    @property
    def is_unfinished_thinking(self) -> bool:
        """For a reply that was cut: whether `answer` is probably reasoning whose closing marker never came."""
        return not self._closed and (self._buffer or bool(_THINKING_ALOUD.match(self.answer)))

    @property
    def answer(self) -> str:
        return self._answer.strip() or self._before_stray.strip()

    def feed(self, chunk: str, *, last: bool = False) -> str:
        """Returns the new text that is now known not to be reasoning."""
        text = self._pending + chunk
        at = 0
        for marker in _MARKER.finditer(text):
            self._add_text(text[at : marker.start()])
            self._handle_marker(marker)
            at = marker.end()
        partial = None if last else _MARKER_START.search(text, max(at, len(text) - _MAX_MARKER_LENGTH))
        safe = partial.start() if partial else len(text)
        if partial and text[at:safe].endswith("`"):
            safe -= 1
        self._add_text(text[at:safe])
        self._pending = text[safe:]
        if self._buffer and not last:
            return ""
        delta, self._shown = self._answer[self._shown :], len(self._answer)
        return delta

    def _add_text(self, text: str) -> None:
        if self._open_tag is None and not self.ended:
            self._answer += text if self._answer else text.lstrip()

    def _handle_marker(self, marker: re.Match[str]) -> None:
        # Five letters, so that </think> closes <thinking>, but not a <reasoning> around it.
        name = (marker[2] or marker[4] or "")[:5].lower()
        if marker["end"]:
            closes_element = marker[0].startswith("</") and marker[0].replace("/", "") in self._answer
            if self._answer.count("```") % 2 or closes_element:
                self._add_text(marker[0])
            else:
                self.ended |= self._open_tag is None and bool(self._answer.strip())
        elif marker[0].lower() == "<response>":  # Granite starts its answer with it; later, it is an element
            self._add_text(marker[0] if self._answer else "")
        elif self.ended and not marker[0].endswith("final"):  # gpt-oss ends its reasoning with an end token too
            return
        elif marker["open"] and self._open_tag is None:
            self._open_tag = name
        elif marker["close"] and self._open_tag is None:
            # After properly closed reasoning, a stray closing marker with no text after it is ignored.
            self._before_stray = self._answer if self._closed else ""
            self.saw_unopened |= bool(self._answer) and not self._closed
            self._answer, self._shown, self._closed, self._buffer = "", 0, True, False
            self.ended = False
        elif marker["close"] and (name == self._open_tag or not name or not self._open_tag):
            self._open_tag, self._closed, self._buffer = None, True, False


def is_bare_json(text: str) -> bool:
    """In such a reply, a tag is a quotation."""
    return text.startswith("{") and text.endswith("}") and not _OBJECT_THEN_END.search(text)


def parse_json(text: str, schema: Mapping[str, Any] | None = None) -> dict[str, Any] | None:
    """The last JSON object in `text` that fits `schema`, since a model may correct itself. Otherwise the first.

    None if there is none, or it is cut off. Mistakes such as single quotes or a trailing comma are repaired, but only
    inside balanced braces, because a repaired partial answer would look complete.
    """
    found: list[tuple[dict[str, Any], bool]] = []
    for candidate in islice(_json_candidates(text), _MAX_OBJECTS):
        try:
            found.append((json.loads(candidate, strict=False), True))
        except (ValueError, RecursionError):
            if ":" in candidate and (repaired := _repair(candidate)):
                found.append((repaired, False))
    fitting = (data for data, _ in reversed(found) if schema and fits(data, schema))
    return next(chain(fitting, (data for data, is_valid in found if is_valid), (data for data, _ in found)), None)


def fits(data: Mapping[str, Any], schema: Mapping[str, Any]) -> bool:
    """Whether `data` makes each choice that `schema` asks for or, if it asks for none, has all its fields."""
    fields: dict[str, Any] = schema.get("properties", {})
    if choices := {name: field["enum"] for name, field in fields.items() if "enum" in field}:
        return all(str(data.get(name)).strip().casefold() in map(str.casefold, each) for name, each in choices.items())
    return fields.keys() <= data.keys()


def _json_candidates(text: str) -> Iterator[str]:
    """Each outermost pair of braces, with what is between them."""
    start = text.find("{")
    while start >= 0:
        depth = 0
        for token in _JSON_TOKEN.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if depth == 0:
                yield text[start : token.end()]
                start = text.find("{", token.end())
                break
        else:
            return


def _repair(candidate: str) -> dict[str, Any] | None:
    import json_repair

    try:
        repaired = json_repair.loads(candidate)
    except (ValueError, RecursionError):
        return None
    return repaired if isinstance(repaired, dict) else None


def choice_odds(choices: Sequence[str], logprobs: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    """The probability that a reply starts with each choice. A token counts for the one choice that it can start."""
    odds = dict.fromkeys(choices if logprobs else (), 0.0)
    for candidate in logprobs[0]["top_logprobs"] if logprobs else ():
        start = candidate["token"].strip().casefold()
        matches = [choice for choice in choices if start and choice.casefold().startswith(start)]
        if len(matches) == 1:
            odds[matches[0]] += math.exp(candidate["logprob"])
    return odds
