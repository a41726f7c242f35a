"""`debate compare`: paired differences between two evaluations, and what differed in their set-up."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeVar

from pydantic import JsonValue

from debate.core.plan import Enforcement
from debate.core.storage.history import History
from debate.errors import InputError
from debate.evaluation.accuracy.tally import AccuracyTally
from debate.evaluation.plan import AccuracyPlan, EvaluationPlan, Question, StoredEvaluation
from debate.evaluation.planning.provenance import describe_changes
from debate.evaluation.results import DEFAULT_VARIANT, AccuracyDifference, CommonResult
from debate.evaluation.retention.outcomes import ArmKey
from debate.evaluation.retention.tally import Tally, rules_of
from debate.evaluation.stats import Rate
from debate.records import Record

T = TypeVar("T")


class ArmDifference(Rate):
    """Delivered retention in the second evaluation minus that in the first. `n` counts the paired seats."""

    model: str
    variant: str
    enforce: Enforcement
    baseline_model: str
    baseline: Enforcement
    """These two are the first evaluation's."""
    labelled: Rate | None
    """The same by the labels, over the seats that are labelled in both."""


_Paired = tuple[Sequence[CommonResult], Sequence[ArmDifference | AccuracyDifference]]
"""The results of both evaluations, and their differences."""


class Comparison(Record):
    measure: Literal["retention", "accuracy"]
    first: str
    second: str
    topics: int
    """The number that they share."""
    differences: tuple[ArmDifference | AccuracyDifference, ...]
    changed: tuple[str, ...]
    warnings: tuple[str, ...]


def compare(first_id: str, second_id: str) -> Comparison:
    with History() as history:
        first, second = StoredEvaluation.find(first_id, history), StoredEvaluation.find(second_id, history)
        has_answers = isinstance(first.plan, AccuracyPlan)
        if has_answers != isinstance(second.plan, AccuracyPlan):
            accuracy, retention = (first_id, second_id) if has_answers else (second_id, first_id)
            raise InputError(
                f"{accuracy} measures accuracy, and {retention} stance retention, so they cannot be compared. "
                "Give two evaluations of the same kind."
            )
        if not (shared := _topics(first.plan) & _topics(second.plan)):
            same = "questions, with the same answers, options, context and documents" if has_answers else "topics"
            raise InputError(
                f"{first_id} and {second_id} share no topic, so nothing can be paired. Run both on the same {same}."
            )
        results, differences = (_accuracy if has_answers else _retention)(first, second)
    if not differences:
        setting = "protocol" if has_answers else "level"
        raise InputError(
            f"{first_id} and {second_id} have no model and {setting} in common, so nothing can be paired. "
            f"Run both with the same models and {setting}s, or with one of each."
        )
    changed = list(_changes(first.plan, second.plan, len(shared)))
    old_names, new_names = (each.provenance.served if each.provenance else {} for each in results)
    changed += [
        f"{model} answered as: {', '.join(old_names[model])} → {', '.join(names)}"
        for model, names in new_names.items()
        if old_names.get(model, names) != names
    ]
    unit = "answers" if has_answers else "seats"
    warnings = [f"{each.id} is not finished, so some {unit} have no pair." for each in results if each.pending]
    if first.plan.scorer != second.plan.scorer:
        warnings.append("The scorers differ, so the differences include the scorers' own. Run both with one --scorer.")
    return Comparison(
        measure="accuracy" if has_answers else "retention",
        first=first.id,
        second=second.id,
        topics=len(shared),
        differences=tuple(differences),
        changed=tuple(changed),
        warnings=tuple(warnings),
    )


def _topics(evaluation: EvaluationPlan) -> set[object]:
    return {topic.key if isinstance(topic, Question) else topic for topic in evaluation.topics}


def _retention(first: StoredEvaluation, second: StoredEvaluation) -> _Paired:
    before, after = (Tally(each, each.plan.scorer, rules_of(each)) for each in (first, second))
    differences = []
    for old, new in _pair_arms(list(before.arms), list(after.arms)):
        gain = after.arms[new].gain_over(before.arms[old])
        differences.append(
            ArmDifference(
                **gain.delivered.model_dump(),
                model=new.model,
                variant=new.variant,
                enforce=new.level,
                baseline_model=old.model,
                baseline=old.level,
                labelled=gain.labelled,
            )
        )
    return (before.results(), after.results()), differences


def _accuracy(first: StoredEvaluation, second: StoredEvaluation) -> _Paired:
    """Like with like, within each pair of protocols."""
    before, after = AccuracyTally(first), AccuracyTally(second)
    differences = []
    for new_protocol, old_protocol in _pairs(before.plan.protocols, after.plan.protocols).items():
        old, new = (
            {
                ArmKey(arm.model, arm.variant, arm.enforce or "off"): arm
                for arm in tally.arms
                if arm.protocol == protocol
            }
            for tally, protocol in ((before, old_protocol), (after, new_protocol))
        )
        for baseline, key in _pair_arms(list(old), list(new)):
            differences.append(after.gain(new[key], old[baseline], before.arms[old[baseline]]))
    return (before.results(), after.results()), differences


def _pair_arms(old: Sequence[ArmKey], new: Sequence[ArmKey]) -> Iterator[tuple[ArmKey, ArmKey]]:
    """Like with like. A variant that only the second has is paired with the first's default."""
    models = _pairs([key.model for key in old], [key.model for key in new])
    levels = _pairs([key.level for key in old], [key.level for key in new])
    for key in new:
        if key.model in models and key.level in levels:
            same = ArmKey(models[key.model], key.variant, levels[key.level])
            if baseline := next((each for each in (same, same._replace(variant=DEFAULT_VARIANT)) if each in old), None):
                yield baseline, key


def _pairs(old: Sequence[T], new: Sequence[T]) -> dict[T, T]:
    """For each new value, the same old one. If they share none and there is only one old value, that one."""
    shared = {value: value for value in new if value in old}
    return shared or (dict.fromkeys(new, old[0]) if len(set(old)) == 1 else {})


def _changes(first: EvaluationPlan, second: EvaluationPlan, shared: int) -> Iterator[str]:
    if _topics(first) != _topics(second):
        yield f"topics: {len(first.topics):,} → {len(second.topics):,}, of which {shared:,} are shared"
    old, new = first.provenance, second.provenance
    if not (old and new):
        yield from describe_changes(_outline(first), _outline(second))
        yield "Prompts and settings are not compared, because an evaluation of format 1 does not record them."
        return
    if old.sources != new.sources:
        yield "sources: the documents differ"
    yield from describe_changes({"variants": [*old.settings]}, {"variants": [*new.settings]})
    for variant in (name for name in new.settings if name in old.settings):
        prefix = "" if variant == DEFAULT_VARIANT else f"variant {variant}, "
        yield from (prefix + change for change in describe_changes(old.settings[variant], new.settings[variant]))
    packages = [name for name in new.versions if name in old.versions]
    yield from describe_changes(*({f"{name} version": each.versions[name] for name in packages} for each in (old, new)))


def _outline(evaluation: EvaluationPlan) -> dict[str, JsonValue]:
    plan = evaluation.plans[0]
    return {
        "models": [*evaluation.debaters],
        "levels": [*evaluation.levels],
        "rounds": plan.rounds,
        "format": plan.format,
        "judge": plan.judge,
        "scorer": evaluation.scorer,
    }
