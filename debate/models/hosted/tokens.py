"""Upper bounds on the tokens that a service will bill, for any text and without its tokenizer."""

import json
import re
from collections import Counter, deque
from collections.abc import Iterator

from debate.models.hosted.wire import ProviderRequest, ProviderResponse

# Common syllables, and a space with the letter after it. Every vocabulary has these as tokens.
_SYLLABLE = re.compile(
    r" ?(?:(?:[b-df-hl-pr-tvw]|[cstw]h)[aeiou][lnrst]?|ing|and|[aeiou][cdfglmnprst]|ou|st|th|ly|nd|ll)| [A-Za-z]"
)
_KANA = re.compile("[\u3001\u3002\u3041-\u30ff]")
# What a service adds: a chat template's own preamble, the marks around a message, and instructions for a schema.
_TEMPLATE_TOKENS = {"compatible": 128}
_MESSAGE_TOKENS = 8
_SCHEMA_TOKENS = {"anthropic": 256, "compatible": 128}
_REMEMBERED_PROMPTS = 16


def max_tokens_in(text: str) -> int:
    """One token for each byte, which no tokenizer exceeds; but one for a common syllable, and two for a kana."""
    rest, syllables = _SYLLABLE.subn("", text)
    return syllables + len(rest.encode(errors="replace")) - len(_KANA.findall(rest))


class TokenBounds:
    """The most tokens that one model can bill for a request.

    `max_tokens_in` is two or three times too high for prose. So lines that the service has counted in a recent
    prompt, such as documents and earlier speeches, are taken at that prompt's count.
    """

    def __init__(self, dialect: str) -> None:
        self._schema_tokens = _SCHEMA_TOKENS.get(dialect, 0)
        self._counted: deque[tuple[Counter[int], int]] = deque(maxlen=_REMEMBERED_PROMPTS)
        self._added_input = _TEMPLATE_TOKENS.get(dialect, 0)
        self._uncapped_output = 0

    def input(self, request: ProviderRequest) -> int:
        lines = Counter(_lines(request))
        sizes = {line: max_tokens_in(line) + 1 for line in lines}
        bounds = [self._added_input + sum(sizes[line] * count for line, count in lines.items())]
        for known, tokens in self._counted:
            bounds.append(tokens + sum(sizes[line] * max(0, n - known[hash(line)]) for line, n in lines.items()))
        marks = _MESSAGE_TOKENS * (len(request.messages) + 2)
        return min(bounds) + marks + request.picture_tokens + (0 if request.schema is None else self._schema_tokens)

    def output(self, request: ProviderRequest) -> int:
        """Thinking that the cap does not limit varies, so twice the most that was seen is allowed for."""
        return request.output_limit + 2 * self._uncapped_output

    def record(self, request: ProviderRequest, response: ProviderResponse, reserved_input: int) -> None:
        """Learn from the counts of a whole reply."""
        past_limit = response.output_tokens - request.output_limit
        self._uncapped_output = max(self._uncapped_output, response.separate_reasoning, past_limit)
        if response.input_tokens > reserved_input:  # a gateway may add a prompt of its own
            self._added_input = max(self._added_input, response.input_tokens - len(request.prompt) // 7)
        if response.input_tokens > len(request.prompt) / 7:  # with fewer, the server cut or miscounted the prompt
            self._counted.append((Counter(map(hash, _lines(request))), response.input_tokens))


def _lines(request: ProviderRequest) -> Iterator[str]:
    yield from request.prompt.split("\n")
    if request.schema is not None:
        yield json.dumps(dict(request.schema), ensure_ascii=False, separators=(",", ":"))
