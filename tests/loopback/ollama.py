"""Ollama's own API, with its limit on the context and its forwarding to the cloud."""

from dataclasses import dataclass
from typing import Any

from tests.loopback.exchange import Received

TOO_LONG = {"error": "the input length exceeds the context length"}


@dataclass(frozen=True)
class OllamaModel:
    context_length: int = 32_768
    remote_host: str | None = None

    def show(self) -> dict[str, Any]:
        info = {"general.architecture": "llama", "llama.context_length": self.context_length}
        remote = {"remote_host": self.remote_host} if self.remote_host else {}
        return {"template": "{{ .Messages }}", "model_info": info, **remote}

    def context(self, request: Received) -> int:
        return self.context_length if self.remote_host else min(self.context_length, request.body["options"]["num_ctx"])


def hear(headers: dict[str, str], body: dict[str, Any]) -> Received:
    def said_by(role: str) -> str:
        return "\n".join(turn["content"] for turn in body["messages"] if turn["role"] == role)

    cap = body["options"]["num_predict"]
    return Received(
        "ollama", body["model"], headers, body, said_by("system"), said_by("user"), body.get("format"), True, cap
    )


def reply(request: Received, text: str, prompt_tokens: int, text_tokens: int) -> dict[str, Any]:
    counts = {"prompt_eval_count": prompt_tokens, "eval_count": text_tokens}
    message = {"role": "assistant", "content": text}
    return {"model": request.model, "message": message, "done": True, "done_reason": "stop", **counts}
