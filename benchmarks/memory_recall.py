"""Measure how often a fact from rounds 1 to 15 is in the prompt of round 50, after a paraphrased request in round 49.

    python benchmarks/memory_recall.py DATA_FOLDER [--embedding MODEL] [--summariser MODEL] [--tuning]

Each fact is inserted in the middle of a real speech. The request is either the opponent's whole turn, as a person would
write it, or part of another real speech. In the search configurations, filler of the maximum length
replaces the summary, so that the summary uses its share of the budget but contains no fact.
"""

import argparse
from collections import Counter
from pathlib import Path

import anyio
from memory_facts import Fact, facts
from memory_stage import TOPICS, Actor, rows, staged, text_of

from debate.core.events import Attempt, Summary, Turn
from debate.documents.passages import clip
from debate.engine.memory.recall import summary_tokens
from debate.engine.motion import parse_motion
from debate.engine.planning.planning import DebateOptions
from debate.engine.rounds.loop import run_round
from debate.engine.summaries import batch_ends, summarise
from debate.text import sentences

ROUNDS = 50
AGENTS = ("for", "against")
FORMS = ("alone", "buried")


def filler(data: Path, language: str, half: int) -> list[str]:
    """A hundred turns. The English halves are disjoint; there is too little Japanese data to split."""
    if language == "en":
        return [row["text"] for row in rows(data / "llm-debates-full.jsonl")][half * 100 :][:100]
    said = [row["text"] for row in rows(data / "ja-assembly.jsonl")]
    return ["".join(said[start::100]) for start in range(100)]


def buried(sentence: str, speech: str, language: str) -> str:
    parts = sentences.split(speech, language)
    middle = (len(parts) + 1) // 2
    return " ".join(("".join(parts[:middle]).rstrip(), sentence, "".join(parts[middle:]))).strip()


def turn(round: int, agent: str, text: str) -> Turn:
    said = Attempt(model="filler", raw=text, draft=text, text=text)
    return Turn(round=round, agent=agent, status="held", attempts=(said,), kept=0)


async def arm(options: argparse.Namespace, language: str, memory: dict, summariser: str = "") -> dict[str, list[Fact]]:
    """The facts that reached the prompt, for each form of request."""
    half = 0 if options.tuning else 1
    planted, speeches = facts(language, half), filler(options.data, language, half)
    texts = list(speeches)
    for number, fact in enumerate(planted):
        place = number * 7 % 30  # mixes the difficulties over rounds and seats
        texts[place] = buried(fact.text, texts[place], language)
    speaker = Actor("ollama:speaker", lambda request: speeches[-1])
    seats = [f"{agent}={speaker.name}" for agent in AGENTS]
    debate_options = DebateOptions(seats=seats, rounds=ROUNDS, moderators=[summariser or speaker.name], judge="off")
    found: dict[str, list[Fact]] = {form: [] for form in FORMS}
    async with staged(language, debate_options, [speaker], {"memory": memory}, options.home) as (debate, ctx):
        debate.apply(parse_motion(TOPICS[language], ctx.phrases))
        for index, text in enumerate(texts[: 2 * (ROUNDS - 1)]):
            debate.apply(turn(index // 2 + 1, AGENTS[index % 2], text))
        if summariser:
            for end in (ends := batch_ends(debate, ctx)):
                await summarise(debate, end, ctx)
            summary = debate.summaries[-1].text if debate.summaries else ""
            print(f"{len(debate.summaries)} of {len(ends)} summaries were usable. The last: {summary}")
            return {form: [fact for fact in planted if fact.answer in summary] for form in FORMS}
        stand_in = clip(speeches[40], summary_tokens(debate.plan.memory_tokens))
        debate.apply(Summary(first_round=1, last_round=45, text=stand_in))
        debate.apply(turn(ROUNDS, "against", speeches[-1]))
        for number, fact in enumerate(planted):
            for form in FORMS:
                # Each request is placed in a different speech, because some speeches ask more questions than others.
                text = fact.request if form == "alone" else buried(fact.request, speeches[96 + number % 4], language)
                debate.apply(turn(ROUNDS - 1, "against", text))
                debate.apply(Turn(round=ROUNDS, agent="for", status="failed"))
                await run_round(debate, ROUNDS, ctx)
                if fact.text in text_of(speaker.heard[-1]):
                    found[form].append(fact)
        assert not debate.notices, debate.notices
    return found


async def main(options: argparse.Namespace) -> None:
    size = {"tokens": options.tokens} if options.tokens else {}
    arms = {"summary": (size, options.summariser)} if options.summariser else {}
    arms |= {"window only": ({"tokens": 0}, ""), "text search": (size | {"embedding": "off"}, "")}
    arms["text search and embeddings"] = (size | {"embedding": options.embedding}, "")
    for language in ("en", "ja"):
        asked = Counter(fact.difficulty for fact in facts(language, 0 if options.tuning else 1))
        for name, (memory, summariser) in arms.items():
            if summariser and language != "en":
                continue  # the embedded models that were measured do not support Japanese
            for form, found in (await arm(options, language, memory, summariser)).items():
                hits = Counter(fact.difficulty for fact in found)
                detail = ", ".join(f"{kind} {hits[kind]}/{count}" for kind, count in asked.items())
                print(f"| {language} | {name} | {form} | {len(found)}/{asked.total()} | {detail} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--embedding", metavar="MODEL", default="local", help="by default, as in a debate with no key")
    parser.add_argument("--summariser", metavar="MODEL")
    parser.add_argument("--tokens", type=int, help="override `memory.tokens`")
    parser.add_argument("--tuning", action="store_true", help="use the half that the ranking was tuned on")
    parser.add_argument("--home", type=Path, help="cache model responses here for the next run")
    anyio.run(main, parser.parse_args())
