"""Choose the models that the user did not name, and validate the ones that they did."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from debate.core.config.settings import Settings
from debate.core.events import ModelReplaced
from debate.core.model_name import EMBEDDED, SCORER, ModelName
from debate.core.paths import model_name
from debate.core.plan import HUMAN, Plan, Seat
from debate.engine.session import Session
from debate.errors import InputError, UnknownModelError
from debate.models.local import download
from debate.models.local.heads import find_head
from debate.models.spec import ModelSpec
from debate.report.wording import get_wording
from debate.text import language as languages

# A model's name becomes part of a URL at its service, so it must not change the host or the path.
_PLAIN_NAME = re.compile(r"(?!.*(?:\.\.|//|:/))[\w.:/@+-]{0,200}")


def keyed_models(session: Session, *, cheap: bool = False) -> list[str]:
    """The default or the cheap model of each provider that has a key."""
    keyed, providers = session.registry.keyed_providers(), session.settings.providers.items()
    return [f"{name}:{each.cheap if cheap else each.default}" for name, each in providers if name in keyed]


def default_debaters(session: Session) -> list[str]:
    """To be taken in turn."""
    return keyed_models(session) or ["local"]


def default_moderator(seats: Sequence[Seat], session: Session) -> str:
    """From a service that already receives the debate, and if possible one that argues no side of it."""
    used = {ModelName(seat.model).provider for seat in seats}
    arguing = {ModelName(seat.model).provider for seat in seats if seat.camp}
    providers = [(name, provider) for name, provider in session.settings.providers.items() if name in used]
    choices = [f"{name}:{provider.default}" for name, provider in sorted(providers, key=lambda p: p[0] in arguing)]
    return choices[0] if choices else _first_model(seats) or default_debaters(session)[0]


def default_judge(seats: Sequence[Seat], session: Session) -> str:
    """A cheap model from a service that already receives the debate, so a local debate stays local."""
    used = {ModelName(seat.model).provider for seat in seats}
    cheap = (f"{name}:{provider.cheap}" for name, provider in session.settings.providers.items() if name in used)
    return next(cheap, _first_model(seats) or "off")  # people's turns are not judged


def cheap_model_for(model: str, session: Session) -> str:
    """The cheap model of the same service, so that no second service receives the text; or else `model`."""
    name = ModelName(model).provider
    provider = session.settings.providers.get(name)
    return f"{name}:{provider.cheap}" if provider else model


def replacements(written: Sequence[str], plan: Plan, session: Session) -> list[ModelReplaced]:
    """The changes for each OLD=NEW. OLD is a model of the plan, or a service, which stands for all its models."""
    events = []
    for pair in written:
        old, _, new = (part.strip() for part in pair.partition("="))
        used = [model for model in dict.fromkeys((*plan.models, *plan.fallback)) if model != HUMAN]
        if not (old and new):
            raise InputError(
                f"--replace `{pair[:80]}` needs two models. Write OLD=NEW, with OLD from: {', '.join(used)}"
            )
        matching = [model for model in used if old in (model, model_name(model), ModelName(model).provider)]
        if not matching:
            raise InputError(f"This debate does not use `{old[:80]}`. Replace one of: {', '.join(used)}")
        only_judges = matching == [plan.judge] and plan.models.count(matching[0]) == 1
        new = validate_model(new, [plan.language], session, judging=only_judges)
        changes = dict.fromkeys(matching, new)
        # The default judge is the cheap model of a seat's service, and loses its key with that seat.
        services = {ModelName(seat.model).provider for seat in plan.seats if seat.model not in changes}
        if plan.judge == cheap_model_for(matching[0], session) and ModelName(plan.judge).provider not in services:
            changes.setdefault(plan.judge, cheap_model_for(new, session))
        for before, after in changes.items():
            if before != after:
                events.append(ModelReplaced(old=before, new=after))
                plan = plan.with_model(before, after)
                session.listener.notice(get_wording(plan.language)("screen.replaced", old=before, new=after))
    return events


def human_seats(plan: Plan) -> list[Seat]:
    return [seat for seat in plan.seats if seat.model == HUMAN]


def require_human(session: Session) -> None:
    if not session.listener.has_human:
        raise InputError(
            "`human` needs a person, so only `debate run`, `debate resume` and the web page can seat one. "
            "Use those, or seat a model."
        )


def validate_model(
    model: str,
    required: Sequence[str],
    session: Session,
    *,
    judging: bool = False,
    seated: bool = False,
    keys: bool = True,
) -> str:
    """The full name of `model`, which must be well formed, support the `required` languages and have its key."""
    model = model.strip()
    name = ModelName(model)
    if name.kind == "human":
        if not seated:
            raise InputError(
                "`human` can only take a seat, as in: debate run TOPIC -a for=human -a against=local. "
                "To moderate, judge, score, coach or be a fallback, name a model."
            )
        require_human(session)
        return model
    if name.kind == "classifier":
        if not (judging and name.id):
            raise InputError(f"`{model}` cannot be used here. nli:HUB_REPO is a classifier, for --judge or --scorer.")
        return f"{name.first}+{validate_model(name.second, required, session)}" if name.second else model
    if name.is_scorer:
        if not judging:
            raise InputError(f"`{model}` cannot be used here. It only classifies turns, for --scorer or --judge.")
        return f"{SCORER}:{_default_embedded(_with_scorer(name, session), required, session)}"
    if model == EMBEDDED:
        model = f"local:{_default_embedded(session.settings.local.models, required, session)}"
    elif name.kind == "embedded" and (path := Path(name.id).expanduser()).parts and _exists(path):
        model = f"local:{path.absolute()}"  # so that it resumes from any folder
    if missing := _missing_language(model, required, session):
        raise _cannot_write(model, missing)
    session.registry.get(model)
    if keys:
        session.registry.require_key(model)
    if session.run_options.budget_usd is not None and session.registry.spec(model).billing == "unknown":
        raise InputError(
            f"The price of {model} is unknown, so --budget cannot be kept. Add it under `prices` in config.yaml.",
            code="unknown-price",
            model=model,
        )
    return model


def _first_model(seats: Sequence[Seat]) -> str | None:
    return next((seat.model for seat in seats if seat.model != HUMAN), None)


def _with_scorer(name: ModelName, session: Session) -> list[str]:
    """The models that the scorer `name` may mean."""
    if models := [id for id in ([name.id] if name.id else session.settings.local.models) if find_head(id, "scorer")]:
        return models
    raise InputError(
        f"No scorer is trained for {name.id or 'the models under `local.models`'}. "
        f"Write {SCORER}:ibm-granite/granite-3.3-2b-instruct, or name a hosted model."
    )


def _default_embedded(listed: Sequence[str], required: Sequence[str], session: Session) -> str:
    wording = get_wording(required[0] if required else "en")
    suitable = [name for name in listed if not _missing_language(f"local:{name}", required, session)]
    if ready := next((name for name in suitable if download.is_downloaded(name)), None):
        return ready
    problems = []
    for name in suitable:
        if name not in session.downloadable:
            try:
                download.list_hub_files(name)
                session.downloadable[name] = None
            except UnknownModelError as error:
                session.downloadable[name] = str(error)
                session.listener.notice(wording("screen.no_download", model=name))
        if (problem := session.downloadable[name]) is None:
            return name
        problems.append(problem)
    if len(suitable) < len(listed):
        unsuitable = next(f"local:{name}" for name in listed if name not in suitable)
        raise _cannot_write(unsuitable, _missing_language(unsuitable, required, session), problems)
    raise InputError("\n".join(problems))


def _missing_language(model: str, required: Sequence[str], session: Session) -> str:
    """The first of the `required` languages that the model does not support, or an empty string."""
    written = ModelSpec(model, session.settings).profile().languages
    return next((language for language in required if written is not None and language not in written), "")


def _cannot_write(model: str, language: str, others: Sequence[str] = ()) -> InputError:
    """`others` says why the models that could write it are unavailable."""
    also = "".join(f"\n{problem}" for problem in others)
    return InputError(
        f"{model} cannot write {languages.name(language)}. Set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, "
        "or name a multilingual model such as local:ibm-granite/granite-3.3-2b-instruct or ollama:qwen3 "
        f"with -a STANCE=MODEL (for the coach, --model).{also}",
        code="unsupported-language",
        model=model,
        language=languages.name(language),
        others=also,
    )


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except (OSError, ValueError):
        return False


def configured_models(settings: Settings) -> list[str]:
    seated = (seat.partition("=")[2] for seat in settings.seats)
    named = (*seated, *(settings.moderator or ()), settings.judge, *settings.fallback)
    return [model.strip() for model in named if model and model not in ("off", HUMAN)]


def listed_models(settings: Settings) -> list[str]:
    return ["local", *(f"local:{name}" for name in settings.local.models), *configured_models(settings)]


def require_permitted(models: Iterable[str | None], settings: Settings) -> None:
    """Web and MCP requests may not make the server read a path, download a model or call another address."""
    for model in (model.strip() for model in models if model):
        if model in listed_models(settings):
            continue
        if ModelName(model).has_weights:
            raise InputError(
                "A request can name only the local models and classifiers that the server's config lists. "
                "Use `local`, or add the model there: under `local.models`, or as the `judge`.",
                code="model-name",
                model=model[:80],
            )
        if not _PLAIN_NAME.fullmatch(model):
            raise InputError(
                "A model's name contains an address, a path or a stray character. Write SERVICE:NAME.",
                code="model-name",
                model=model[:80],
            )
