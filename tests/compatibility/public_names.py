"""Collect the names that users and their programs rely on, each kind through its own public face."""

import inspect
import json
import os
import re
import subprocess
import sys
import typing
from contextlib import contextmanager
from pathlib import Path

import anyio
import httpx2
import pydantic
import yaml
from mcp import Client, StdioServerParameters
from websockets.sync.client import connect

import debate
from tests.compatibility.scenarios import BENCH, CHAT, SEATS, STORED, TIMEOUT_SECONDS, TOPIC, Models, Scenario

# The keys under these are data, such as a model's name, and no names of fields.
_MAPS = {"votes", "sent", "by_stance", "by_round", "scorer_accuracy", "capabilities", "prices"}


def fields(value, path):
    if isinstance(value, list):
        return set().union(*(fields(item, f"{path}[]") for item in value))
    if not isinstance(value, dict):
        return set()
    is_map = re.split(r"[ .]", path)[-1] in _MAPS
    places = [(f"{path}.{'*' if is_map else key}", item) for key, item in value.items()]
    return set().union(*({place} | fields(item, place) for place, item in places))


def commands(command, server, ids):
    def flags(page):
        entries = re.findall(r"(?m)^  (-[\w-]+(?:, -[\w-]+)*)", page.partition("\nOptions:")[2])
        return [flag for entry in entries for flag in entry.split(", ")]

    page = command("--help").out
    names = {f"debate {flag}" for flag in flags(page)}
    for name in re.findall(r"(?m)^  ([a-z][\w-]*)  ", page.partition("\nOptions:")[2]):
        names |= {f"debate {name}", *(f"debate {name} {flag}" for flag in flags(command(name, "--help").out))}
    return names


def json_fields(command, server, ids):
    """Those of `show`, `list` and `coach --show` are checked with their values, in test_released_homes.py."""
    asked = {
        "run": ("run", TOPIC, *SEATS, *BENCH, "-r", "1"),
        "resume": ("resume", ids["finished"]),
        "rejudge": ("rejudge", ids["rejudged"], "--moderator", "ollama:third"),
        "eval --dry-run": (*STORED["evaluation"].arguments, "--dry-run"),
        "check": ("check", "turns.jsonl", "--judge", "ollama:reader"),
        "coach": ("coach", CHAT, "--model", "ollama:mentor"),
        "cache": ("cache",),
        "doctor": ("doctor",),
    }
    documents = {name: Scenario(arguments).play(server, command).json for name, arguments in asked.items()}
    return set().union(*(fields(document, f"{name} ") for name, document in documents.items()))


def configuration(command, server, ids):
    command("init", "copies")
    files = {path.relative_to("copies").as_posix() for path in Path("copies").rglob("*.yaml")}
    text = Path("copies/config.yaml").read_text(encoding="utf-8")
    in_comments = re.findall(r"(\w+): ", "\n".join(re.findall(r"#.*", text)))
    return files | fields(yaml.safe_load(text), "config.yaml ") | set(in_comments)


def python(command, server, ids):
    def attributes(value, path):
        if isinstance(value, list | tuple):
            return set().union(*(attributes(item, f"{path}[]") for item in value))
        if not isinstance(value, pydantic.BaseModel):
            return set()
        own = [name for name in set(dir(value)) - set(dir(pydantic.BaseModel)) if not name.startswith("_")]
        return set().union(*({f"{path}.{name}"} | attributes(getattr(value, name), f"{path}.{name}") for name in own))

    def keywords(function):
        for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                yield from typing.get_args(parameter.annotation)[0].__annotations__
            else:
                yield name

    names = {f"debate.{name}" for name in debate.__all__ if hasattr(debate, name)}
    for name in ("run", "arun", "resume", "aresume"):
        names |= {f"debate.{name}({keyword})" for keyword in keywords(getattr(debate, name))}
    server.respond = Models()
    seats = ["for=ollama:pro", "against=ollama:con"]
    fresh = debate.run(TOPIC, agents=seats, rounds=1, judge="ollama:reader", moderator="ollama:chair")
    return names | attributes(fresh, "Result") | attributes(debate.resume(ids["rejudged"]), "Result")


def web(command, server, ids):
    with _served() as address, httpx2.Client(base_url=address, trust_env=False, timeout=TIMEOUT_SECONDS) as site:
        names = {f"GET {path}" for path in ("/", "/openapi.json") if site.get(path).is_success}
        api = site.get("/openapi.json").json()
        with connect(f"ws{address[4:]}/api/debates/{ids['finished']}/events?after=0", proxy=None) as socket:
            while "WebSocket end .type" not in names:
                message = json.loads(socket.recv(TIMEOUT_SECONDS))
                names |= fields(message, f"WebSocket {message['type']} ")
    for path, methods in api["paths"].items():
        for method, operation in methods.items():
            route = f"{method.upper()} {path}"
            names |= {route, *(f"{route} {each['in']} {each['name']}" for each in operation.get("parameters", ()))}
            for verb, body in (("takes", operation.get("requestBody", {})), ("gives", operation["responses"]["200"])):
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                names |= _properties(schema, api, f"{route} {verb} ")
    return names


def mcp(command, server, ids):
    async def listed():
        start = StdioServerParameters(command=sys.executable, args=["-m", "debate", "mcp"], env=dict(os.environ))
        async with Client(start, read_timeout_seconds=TIMEOUT_SECONDS) as client:
            return (await client.list_tools()).tools

    names = set()
    for tool in anyio.run(listed):
        names.add(tool.name)
        for verb, schema in (("takes", tool.input_schema), ("gives", tool.output_schema or {})):
            names |= _properties(schema, schema, f"{tool.name} {verb} ")
    return names


KINDS = {kind.__name__: kind for kind in (commands, json_fields, configuration, python, web, mcp)}


def as_documented(names):
    """The manual names a field or a keyword alone, not by its path. Commands, routes and files stay whole."""
    return {name if re.match(r"debate |\S+\.yaml$|[A-Z]+ /\S*$", name) else last_word(name) for name in names}


def last_word(name):
    return re.findall(r"[\w-]+", f"_ {name}")[-1]


def _properties(schema, document, path):
    """The fields of a JSON schema by their paths, since the names of its classes are private."""
    if not isinstance(schema, dict) or not schema:
        return set()
    if "$ref" in schema:
        target = document
        for key in schema["$ref"].split("/")[1:]:
            target = target[key]
        return _properties(target, document, path)
    named = [(f"{path}.{name}", inner) for name, inner in schema.get("properties", {}).items()]
    within = [(path, inner) for key in ("anyOf", "oneOf", "allOf") for inner in schema.get(key, ())]
    within += [(f"{path}[]", schema.get("items")), (f"{path}.*", schema.get("additionalProperties"))]
    return {place for place, _ in named}.union(*(_properties(inner, document, at) for at, inner in named + within))


@contextmanager
def _served():
    env = {name: value for name, value in os.environ.items() if name != "DEBATE_TOKEN"}
    arguments = [sys.executable, "-m", "debate", "serve", "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.kill()
