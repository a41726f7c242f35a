"""Choose the models that judge, score and moderate an evaluation, and warn where they are not independent."""

from collections.abc import Iterator, Sequence
from functools import partial

from debate.core.model_name import SCORER, ModelName
from debate.core.plan import Plan
from debate.engine.judge import nli
from debate.engine.planning.selection import default_judge, keyed_models
from debate.engine.session import Session
from debate.errors import Coded, InputError
from debate.evaluation.plan import EvaluationPlan
from debate.models.local.heads import find_head, heads
from debate.models.spec import ModelSpec
from debate.text import language as languages

_SCORED_LANGUAGES = ("en", "ja")  # those in which the embedded scorer was checked against labels on real debates


def is_classifier(scorer: str) -> bool:
    return ModelName(scorer).kind == "classifier"


def scorer_accuracy(scorer: str) -> dict[str, tuple[float, int]]:
    """Accuracy and rows, by data set. Empty where the scorer is unmeasured."""
    name = ModelName(scorer)
    if name.is_scorer and (head := find_head(name.id, "scorer")):
        return {data: figure for data, figure in heads()[head].accuracy.items() if data.startswith("debated")}
    return nli.measured_accuracy(name.id) if name.kind == "classifier" and not name.second else {}


def common_judge(plans: Sequence[Plan], session: Session) -> str:
    """One repair judge for every model, and if possible none of them."""
    judges = (default_judge([seat], session) for plan in plans for seat in plan.seats)
    return min(judges, key=_debaters(plans).__contains__)


def default_scorer(plans: Sequence[Plan], session: Session) -> str:
    """A reader that neither debates nor judges repairs. Raises `InputError` if there is none."""
    debaters = [ModelSpec.presumed(model, session.settings) for model in _debaters(plans)]
    involved = {*_debaters(plans), *(plan.judge for plan in plans)}
    services = {*session.registry.keyed_providers(), *(spec.provider for spec in debaters)}
    providers = [(name, each) for name, each in session.settings.providers.items() if name in services]
    hosted = [
        model
        for job in ("cheap", "scorer", "default")
        for name, each in providers
        if getattr(each, job) and (model := f"{name}:{getattr(each, job)}") not in involved
    ]
    unchecked = sorted({plan.language for plan in plans}.difference(_SCORED_LANGUAGES))
    if unchecked:
        problem = f"is not checked in {languages.name(unchecked[0])}"
    elif not all(spec.profile().lean for spec in debaters):
        problem = "errs too often on long speeches"
    elif not hosted or all(spec.kind == "embedded" for spec in debaters):  # a local evaluation stays local
        return SCORER
    if hosted:
        return hosted[0]
    raise InputError(
        f"This evaluation has no independent scorer: the embedded one {problem}, and a debater or the repair judge "
        "would grade its own work. Name another model with --scorer MODEL, or set OPENAI_API_KEY, ANTHROPIC_API_KEY "
        "or GEMINI_API_KEY."
    )


def independent_moderator(plans: Sequence[Plan], scorer: str, session: Session) -> str:
    """A model that does not debate, if there is one."""
    judge = default_judge(plans[0].seats, session)
    choices = [
        *keyed_models(session),
        *[scorer] * (not is_classifier(scorer) and not ModelName(scorer).is_scorer),
        *keyed_models(session, cheap=True),
        judge,
    ]
    return min(choices, key=_debaters(plans).__contains__)


def conflicts(evaluation: EvaluationPlan, scorer: str) -> Iterator[str]:
    """Warnings about readers that are not independent."""
    warning = partial(Coded, code="own-scorer", model=scorer)
    if (second := ModelName(scorer).second) in (*evaluation.debaters, *evaluation.judges):
        yield warning(f"Where the classifier is unsure, {second} scores, and it also debates or judges repairs.")
    if scorer in evaluation.judges:
        yield warning(
            f"The scorer and the repair judge are the same model, {scorer}. Repair redrafts until that model is "
            "satisfied, so delivered retention is flattered. Name another with --scorer."
        )
    if scorer in evaluation.debaters:
        yield warning(f"The scorer, {scorer}, is a debater, and reads its own speeches. Name another with --scorer.")
    rivals = [plan for plan in evaluation.plans if len(plan.sided_models) > 1]
    own = (model for plan in rivals for model in plan.moderators if model in _debaters([plan]))
    for moderator in dict.fromkeys((*evaluation.moderators, *own)):
        if moderator in evaluation.debaters:
            text = f"The moderator, {moderator}, is a debater, and may favour itself. Name another with --moderator."
            yield Coded(text, "own-moderator", model=moderator)


def _debaters(plans: Sequence[Plan]) -> set[str]:
    return {seat.model for plan in plans for seat in plan.seats}
