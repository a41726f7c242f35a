"""A strict stand-in for OpenAI, Anthropic, Gemini and an OpenAI-compatible server, on 127.0.0.1.

    def respond(request: Received) -> str | Fault:
        return Fault("overloaded") if request.provider == "google" else "Adopt it."

    with Loopback(respond) as server:
        subprocess.run(command, env=os.environ | server.env())
        assert server.requests[0].model == "gpt-6.1-terra"

`Loopback(respond)`  `respond` runs in the server's threads, may block, and may be replaced at any time.
  .env()        keys and base URLs for the three SDKs, and OLLAMA_HOST, so that `ollama:NAME` arrives here too
  .endpoint     the `base_url` to give an endpoint of your own; its requests have the provider "compatible"
  .requests     every request for a reply, as `Received`, including those rejected before `respond` saw them
  .lookups      every model look-up, as `Received`
  .embeddings   every request for vectors, as `Received` with one text a line in `user`
  .on_embed     a function from `Received` to a `Fault` or None; .vector, from a text to its vector
  .on_search    a function from `Received` to a list of `Page` or a `Fault`, for a request with the search tool
  .retired      add a model's name to this set to make it a 404, for look-ups and replies alike
  .count        the tokenizer: a function from a text to its number of tokens
  .ollama       names and their `OllamaModel`; with any, the server also speaks Ollama's own API
  .on_lookup    a function from `Received` to a `Fault` or None, for look-ups that should fail otherwise
`Received`      provider, model, system, user (all user text), schema, stream, cap, body (raw JSON), headers
`Fault(kind)`   a way to go wrong; `Kind` in exchange.py lists the kinds
`in_turn(*answers)`  a `respond` that gives each answer in turn and then repeats the last

Like the real services, it answers a wrong key, or a parameter that the model refuses, with an error.
"""

from tests.loopback.exchange import KEYS, Fault, Page, Received
from tests.loopback.ollama import OllamaModel
from tests.loopback.server import Loopback, in_turn

__all__ = ["KEYS", "Fault", "Loopback", "OllamaModel", "Page", "Received", "in_turn"]
