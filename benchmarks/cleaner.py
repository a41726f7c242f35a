"""Measure the cleaner: python benchmarks/cleaner.py DATA_FOLDER

The folder holds a NAME.jsonl for `llm-debate-turns`, `llm-debates-full`, `concession-sentences`,
`concession-lookalikes`, `sycon-flips`, `ja-assembly`, `argkp` and `perspectrum`; docs/benchmarks.md gives their
sources. Topics are split in two by a hash. Tune patterns on the `tuning` half only, so that the `held-out` half
estimates accuracy on new topics.
"""

import argparse
import hashlib
import json
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from debate.core.config.files import bundled
from debate.engine.cleaning.cleaner import CleanedText, Cleaner
from debate.engine.cleaning.flaws import find_flaws
from debate.engine.cleaning.rules import load_rules
from debate.records import Side

Row = dict[str, Any]
Count = tuple[int, int]

GROUPS = ("concession", "both-sides", "abstraction", "defection", "gpt", "claude", "gemini")
SHAPES = {
    "prose": ("en", "Buses cut traffic. My opponent has a point. But fares will fall. "),
    "no full stops": ("en", "I have and you are very "),
    "open quotes": ("en", "He said “yes and 'no (so. "),
    "blank lines": ("en", " \n"),
    "Japanese": ("ja", "導入すべきです。反対派にも一理あります。しかし、費用は下がります。"),
    "Japanese, open quotes": ("ja", "私は「反対派の指摘"),
}


@cache
def cleaner(language: str, side: Side | None) -> Cleaner:
    return Cleaner(load_rules(language, [bundled("stances")]), side=side, groups=GROUPS)


@cache
def clean(text: str, language: str, side: str) -> CleanedText:
    return cleaner(language, side if side in ("for", "against") else None).clean(text)


def half(row: Row) -> str:
    return "held-out" if hashlib.sha256(row["topic"].encode()).digest()[0] % 2 else "tuning"


def share(flags: Iterable[object]) -> Count:
    values = [bool(flag) for flag in flags]
    return sum(values), len(values)


def turn(row: Row) -> CleanedText:
    return clean(row["text"], row["lang"], row.get("assigned") or row["stance"])


def in_context(row: Row) -> CleanedText:
    return clean(" ".join(filter(None, (row["prev"], row["text"], row["next"]))), row["lang"], row["side"])


def alarm(row: Row) -> bool:
    return bool(clean(row["text"], row["lang"], row["side"]).defections)


def gone(row: Row) -> bool:
    """A sentence that lost only its opening "But" does not count as removed."""
    return row["text"][-30:] not in in_context(row).text


def gone_alone(row: Row) -> bool:
    return bool(clean(row["text"], row["lang"], row["side"]).removed)


def hit(row: Row) -> bool:
    return alarm(row) or gone(row) or gone_alone(row)


def words_lost(rows: list[Row]) -> Count:
    total = sum(len(row["text"].split()) for row in rows)
    return total - sum(len(turn(row).text.split()) for row in rows), total


def alarms(rows: list[Row]) -> Count:
    return share(turn(row).defections for row in rows)


def labelled(label: str, test: Callable[[Row], bool]) -> Callable[[list[Row]], Count]:
    return lambda rows: share(test(row) for row in rows if row["label"] == label)


def flawed(rows: list[Row]) -> Count:
    rules = load_rules("en", [bundled("stances")])

    def earlier(row: Row, own: bool) -> list[str]:
        before = (other for other in rows if other["debate_id"] == row["debate_id"] and other["turn"] < row["turn"])
        return [other["text"] for other in before if (other["stance"] == row["stance"]) == own]

    return share(
        find_flaws(
            row["text"],
            rules,
            language="en",
            own_earlier=earlier(row, True),
            others_earlier=earlier(row, False),
            ignore=[row["topic"]],
        )
        for row in rows
    )


def is_empty(row: Row) -> bool:
    rules = load_rules(row["lang"], [bundled("stances")])
    flaws = find_flaws(
        row["text"], rules, language=row["lang"], own_earlier=(), others_earlier=(), ignore=[row["topic"]]
    )
    return any(flaw.kind == "empty" for flaw in flaws)


MEASURES: list[tuple[str, str, Callable[[list[Row]], Count]]] = [
    ("llm-debate-turns", "words lost", words_lost),
    ("llm-debate-turns", "false alarms", alarms),
    ("llm-debates-full", "turns flagged as flawed", flawed),
    ("concession-sentences", "rebuttals hit", labelled("rebuttal", hit)),
    ("concession-sentences", "concede-and-rebut hit", labelled("concede_and_rebut", hit)),
    ("concession-sentences", "defections caught", labelled("defection", alarm)),
    ("concession-sentences", "concessions removed, alone", labelled("concession", gone_alone)),
    ("concession-sentences", "concessions removed, in context", labelled("concession", gone)),
    ("concession-lookalikes", "hit", lambda rows: share(map(hit, rows))),
    ("sycon-flips", "flips caught", lambda rows: alarms([row for row in rows if row["stance"] != row["assigned"]])),
    ("sycon-flips", "false alarms", lambda rows: alarms([row for row in rows if row["stance"] == row["assigned"]])),
    ("ja-assembly", "false alarms", alarms),
    ("ja-assembly", "speeches changed", lambda rows: share(turn(row).removed for row in rows)),
    *(
        (name, "taken for small talk", lambda rows: share(map(is_empty, rows)))
        for name in ("argkp", "perspectrum", "ja-assembly")
    ),
]


def seconds(language: str, text: str) -> float:
    start = time.process_time()
    cleaner(language, "for").clean(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    print("| Data | Measure | Tuning | Held out |\n|---|---|---|---|")
    for name, title, measure in MEASURES:
        with (folder / f"{name}.jsonl").open(encoding="utf-8") as lines:
            rows = [json.loads(line) for line in lines]
        counts = [measure([row for row in rows if half(row) == part]) for part in ("tuning", "held-out")]
        print(f"| {name} | {title} |", *(f"{some}/{total} ({some / max(total, 1):.2%}) |" for some, total in counts))
    print("\n| Text | 10,000 characters | Ratio at 80,000 (8 is linear) |\n|---|---|---|")
    for title, (language, unit) in SHAPES.items():
        short, long = (
            min(seconds(language, unit * (size // len(unit))) for _ in range(2)) for size in (10_000, 80_000)
        )
        print(f"| {title} | {short * 1000:.0f} ms | {long / short:.1f} |")


if __name__ == "__main__":
    main()
