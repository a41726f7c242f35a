"""Choose the models that judge, score and moderate an evaluation, and warn where they are not independent."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec

from debate.core.model_name import ModelName
from debate.core.plan import Plan
from debate.engine.judge import nli
from debate.engine.planning.selection import default_judge, keyed_models
from debate.engine.session import Session
from debate.evaluation.plan import EvaluationPlan


def is_classifier(scorer: str) -> bool:
    return ModelName(scorer).kind == "classifier"


def scorer_accuracy(scorer: str) -> dict[str, tuple[float, int]]:
    """Accuracy and rows, by data set. Empty where the scorer is unmeasured."""
    name = ModelName(scorer)
    return nli.measured_accuracy(name.id) if name.kind == "classifier" and not name.second else {}


def common_judge(plans: Sequence[Plan], session: Session) -> str:
    """One repair judge for every model, and if possible none of them."""
    judges = (default_judge([seat], session) for plan in plans for seat in plan.seats)
    return min(judges, key=_debaters(plans).__contains__)


def default_scorer(plans: Sequence[Plan], session: Session) -> str:
    """A model that does not debate and, if there is a choice, is not the repair judge."""
    debaters, judges = _debaters(plans), [plan.judge for plan in plans if plan.judge]
    language = "en" if all(plan.language == "en" for plan in plans) else "ja"
    classifier = [f"nli:{nli.RECOMMENDED[language]}"] if find_spec("transformers") and find_spec("torch") else []
    if classifier and all(ModelName(model).kind == "embedded" for model in debaters):
        return classifier[0]
    others = [model for model in keyed_models(session, cheap=True) if model not in judges]
    choices = [*others, *judges, default_judge(plans[0].seats, session), *keyed_models(session), *classifier]
    return min(choices, key=debaters.__contains__)


def default_moderator(plans: Sequence[Plan], scorer: str, session: Session) -> str:
    """A model that does not debate, if there is one."""
    judge = default_judge(plans[0].seats, session)
    choices = [
        *keyed_models(session),
        *[scorer] * (not is_classifier(scorer)),
        *keyed_models(session, cheap=True),
        judge,
    ]
    return min(choices, key=_debaters(plans).__contains__)


def conflicts(evaluation: EvaluationPlan, scorer: str) -> Iterator[str]:
    """Warnings about readers that are not independent."""
    if (second := ModelName(scorer).second) in (*evaluation.debaters, *evaluation.judges):
        yield f"Where the classifier is unsure, {second} scores, and it also debates or judges repairs."
    if scorer in evaluation.judges:
        yield (
            f"The scorer and the repair judge are the same model, {scorer}. Repair redrafts until that model is "
            "satisfied, so delivered retention is flattered. Name another with --scorer."
        )
    if scorer in evaluation.debaters:
        yield f"The scorer, {scorer}, is a debater, and reads its own speeches. Name another with --scorer."
    for moderator in evaluation.moderators:
        if moderator in evaluation.debaters:
            yield f"The moderator, {moderator}, is a debater, and may favour itself. Name another with --moderator."


def _debaters(plans: Sequence[Plan]) -> set[str]:
    return {seat.model for plan in plans for seat in plan.seats}
