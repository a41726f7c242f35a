"""Errors name their fix in the terms of the command line. An assistant has only the tools and their fields."""

from debate.errors import DebateError, ErrorCode

_MESSAGES: dict[ErrorCode, str] = {
    "already-running": "Another call or process is already working on {id}. Wait for it, or stop it first.",
    "empty-topic": 'The topic is empty. Give one to argue, as in: "Homework should be abolished"',
    "open-question": (
        "“{topic}” is an open question, and the moderator cannot restate it. Give one statement to support "
        "or oppose (“We should …”), or name the alternatives in `options`."
    ),
    "option-count": "Give 2 to 4 `options`.",
    "option-invalid": "Each option must be different, and neither empty nor “undecided”. Reword it.",
    "option-length": "An option has at most {most} characters. Put details in `topic`.",
    "option-seats": (
        "There are {options} options, and {seats} seats to defend them. "
        "Give one `for` seat for each option, in order, or leave `agents` out."
    ),
    "rounds-format": "The format `{format}` does not divide into {rounds} rounds. Set `rounds` to {fitting}.",
    "rounds-range": "`rounds` is {rounds}. Give a number from 1 to {most}; one to five is usual.",
    "seat-count": "A debate has 2 to 4 seats, not {count}. Give that many `agents`.",
    "seat-without-stance": "The seat `{seat}` names no stance. Write STANCE=MODEL, as in: for=local",
    "topic-length": (
        "The topic has {length:,} characters, and the limit is {most:,}. "
        "Give one sentence, with only the background that matters."
    ),
    "unknown-id": "`{id}` is not the id of exactly one debate. list_debates shows the ids.",
    "unknown-price": (
        "The price of {model} is unknown, so the budget cannot be kept. Add it under `prices` in config.yaml."
    ),
    "unsupported-language": (
        "{model} cannot write {language}. Set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, "
        "or name a multilingual model in `agents`.{others}"
    ),
}


def reworded(error: DebateError) -> str:
    template = _MESSAGES.get(error.code) if error.code else None
    return template.format(**error.facts) if template else str(error)
