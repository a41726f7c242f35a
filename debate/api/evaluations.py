"""The Python API for evaluations and for checking turns."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from pydantic import Field

from debate.api.debates import LoggingListener, as_list, blocking, debate_options_of, run_options_of
from debate.core.state import Totals
from debate.core.storage.history import History
from debate.errors import InputError, StoppedError
from debate.evaluation.check import JudgeScore, check_rows
from debate.evaluation.options import EvaluationOptions
from debate.evaluation.output import current_rows
from debate.evaluation.plan import StoredEvaluation
from debate.evaluation.results import AccuracyResult, EvaluationResult
from debate.evaluation.run import lifecycle
from debate.evaluation.run.batch import EvaluationListener
from debate.inputs.turns import parse_turn, read_turns
from debate.records import Record

_Topics = str | Path | Iterable[str] | Iterable[Mapping[str, Any]] | None
_Turns = str | Path | Iterable[Mapping[str, Any]]


class Evaluation(EvaluationResult):
    """What `debate eval --json` prints, and `rows`: one flat dict for each scored turn, as in turns.jsonl."""

    rows: list[dict[str, Any]] = Field(repr=False)


class AccuracyEvaluation(AccuracyResult):
    """What `debate eval --json` prints for questions with answers, and `rows`: the dicts of answers.jsonl."""

    rows: list[dict[str, Any]] = Field(repr=False)


class Check(Record):
    """What `debate check --json` prints. Each of `rows` is a dict."""

    judge: str | None
    rows: list[dict[str, Any]] = Field(repr=False)
    score: JudgeScore | None
    usage: Totals


class _CheckKeywords(TypedDict, total=False):
    judge: str
    language: str
    budget: float
    cache: bool
    config: str | Path


class _EvaluateKeywords(_CheckKeywords, total=False):
    models: str | Sequence[str]
    name: str
    variants: Mapping[str, str | Path]
    opponent: str
    verdicts: bool
    moderator: str | Sequence[str]
    agents: int | Sequence[str]
    rounds: int
    enforce: str | Sequence[str]
    protocol: str | Sequence[str]
    scorer: str
    repeats: int
    limit: int
    pressure: bool
    format: str
    sources: Sequence[str | Path]
    context: str
    concurrency: int
    cluster: str
    out: str | Path


async def aevaluate(topics: _Topics = None, **kwargs: Unpack[_EvaluateKeywords]) -> Evaluation | AccuracyEvaluation:
    """Run an evaluation and write its report. The keywords mirror the options of `debate eval`.

    `topics` is a list, the path of a file, or None for the built-in list. Dicts with `question` and `answer`, or a
    data frame or a file with those columns, measure accuracy. `variants` maps names to config files.
    Raises `InputError` before anything is paid for, and `StoppedError` if the evaluation cannot continue.
    """
    run_options = run_options_of(kwargs, _EvaluateKeywords)
    listed = None if isinstance(topics, str | Path | None) else _listed(topics)
    questions = listed if listed and isinstance(listed[0], Mapping) else None
    options = EvaluationOptions(
        debate=debate_options_of({**kwargs, "enforce": None}),  # here `enforce` lists the levels to compare
        name=kwargs.get("name"),
        file=Path(topics) if isinstance(topics, str | Path) else None,
        topics=None if listed is None or questions else _texts(listed),
        questions=questions,
        limit=kwargs.get("limit"),
        models=as_list(kwargs.get("models")),
        opponent=kwargs.get("opponent"),
        variants=[f"{name}={path}" for name, path in kwargs.get("variants", {}).items()],
        levels=",".join(as_list(kwargs.get("enforce"))) or None,
        protocols=",".join(as_list(kwargs.get("protocol"))) or None,
        scorer=kwargs.get("scorer"),
        verdicts=kwargs.get("verdicts", False),
        repeats=kwargs.get("repeats", 1),
        concurrency=kwargs.get("concurrency"),
        pressure=kwargs.get("pressure", False),
        sources=as_list(kwargs.get("sources")),
    )
    results = (await lifecycle.start(options, run_options, _Listener(), cluster=kwargs.get("cluster"))).results
    if results.status != "complete":
        raise StoppedError(f"{results.reason} Go on with: debate resume {results.id}", results.id)
    with History() as history:
        rows = current_rows(StoredEvaluation.find(results.id, history))
    return (AccuracyEvaluation if isinstance(results, AccuracyResult) else Evaluation)(**dict(results), rows=rows)


async def acheck(turns: _Turns, **kwargs: Unpack[_CheckKeywords]) -> Check:
    """Judge and clean turns: the path of a file, or dicts with `topic`, `text` and the other fields of a row."""
    run_options, listener = run_options_of(kwargs, _CheckKeywords), LoggingListener()
    if isinstance(turns, str | Path):
        rows = read_turns(Path(turns), notice=listener.notice)
    else:
        rows = [parse_turn(_as_read(each), number, f"Turn {number}") for number, each in enumerate(_listed(turns), 1)]
    if not rows:
        raise InputError("There are no turns to check. Give dicts with `topic` and `text`.")
    judge, language = kwargs.get("judge"), kwargs.get("language")
    checked = await check_rows(rows, run_options, listener, lambda _: None, judge=judge, language=language)
    return Check(**checked.model_dump(mode="json"))


evaluate = blocking(aevaluate)
check = blocking(acheck)


class _Listener(LoggingListener, EvaluationListener):
    pass


def _listed(rows: Any) -> list[Any]:
    is_data_frame = hasattr(rows, "to_dict") and hasattr(rows, "columns")
    return list(rows.to_dict("records") if is_data_frame else rows)


def _texts(listed: Sequence[object]) -> list[str]:
    if wrong := [topic for topic in listed if not isinstance(topic, str)]:
        raise InputError(f"The topic {str(wrong[0])[:40]} is not text. Give a list of strings, with no missing values.")
    return list(map(str, listed))


def _as_read(record: object) -> object:
    """As the file readers give it: numbers as text, and a missing value (NaN) as None."""
    if not isinstance(record, Mapping):
        return record
    return {
        key: (str(value) if value == value else None) if isinstance(value, int | float) else value
        for key, value in record.items()
    }
