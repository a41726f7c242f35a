"""PyYAML's fast parser, made strict: a key may be given once, and `off`, `no` and `1:30` stay text, as in YAML 1.2."""

import re
from typing import Any

from yaml.composer import Composer, ComposerError
from yaml.constructor import SafeConstructor
from yaml.cyaml import CBaseLoader
from yaml.events import AliasEvent
from yaml.nodes import MappingNode, ScalarNode

_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9_]*|0x[0-9a-fA-F]+|0o[0-7]+)",
    "float": r"[-+]?(?:[0-9][0-9_]*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?",
    "merge": r"<<",
}
_ANCHOR = re.compile(r"""^ *(?:- +)*(?:(?:[^\s"'#]+|"[^"\n]*"|'[^'\n]*'): +)?&([^\s,\[\]{}]+)""", re.MULTILINE)


class DuplicateKeyError(ComposerError):
    pass


class TextLoader(Composer, CBaseLoader):
    """Every scalar stays text. The tree is built in Python, because deep nesting crashes the builder in C."""

    def __init__(self, text: str) -> None:
        CBaseLoader.__init__(self, _with_plain_anchors(text))
        Composer.__init__(self)

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()
        if not isinstance(event, AliasEvent):  # an anchor may be defined again
            self.anchors.pop(event.anchor, None)
        return super().compose_node(parent, index)

    def compose_mapping_node(self, anchor: Any) -> MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, ScalarNode)):
            if key.value in seen:
                raise DuplicateKeyError(problem=f'the key "{key.value}" is given twice', problem_mark=key.start_mark)
            seen.add(key.value)
        return node


class TypedLoader(TextLoader, SafeConstructor):
    """Also reads nulls, booleans and numbers."""


def expands_beyond(data: object, limit: int) -> bool:
    """Whether `data` holds over `limit` values. With anchors, a small file can expand to a huge or cyclic tree."""
    pending, seen = [data], 0
    while pending and seen <= limit:
        if isinstance(value := pending.pop(), dict | list):
            pending.extend(value.values() if isinstance(value, dict) else value)
            seen += len(value)
    return seen > limit


def _with_plain_anchors(text: str) -> str:
    """YAML allows an anchor such as `&共通` or `&gpt-6.1`, but this parser does not."""
    for name in set(_ANCHOR.findall(text)):
        if not re.fullmatch(r"[\w-]+", name, re.ASCII):
            text = re.sub(rf"(?<=[\s\[,][&*]){re.escape(name)}(?![^\s,\]}}])", name.encode().hex(), text)
    return text


for _kind, _pattern in _SCALARS.items():
    TypedLoader.add_implicit_resolver(f"tag:yaml.org,2002:{_kind}", re.compile(rf"(?:{_pattern})\Z"), None)
