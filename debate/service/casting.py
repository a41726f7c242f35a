"""Choose the models that the user did not name, and vet the ones that they did."""

from collections.abc import Sequence
from pathlib import Path

from debate.errors import InputError, UnknownModelError
from debate.models.embedded import weights
from debate.plan import HUMAN, Plan, Seat
from debate.service.workspace import Workspace
from debate.text import language as languages


def default_debaters(workspace: Workspace) -> list[str]:
    """Each provider that has a key, to be taken in turn; with none, the embedded model."""
    keyed = workspace.pool.keyed_providers()
    providers = workspace.settings.providers.items()
    return [f"{name}:{provider.default}" for name, provider in providers if name in keyed] or ["local"]


def default_moderator(seats: Sequence[Seat], workspace: Workspace) -> str:
    """From a service that already hears the debate, and if possible one that argues no side of it."""
    used = {seat.model.partition(":")[0] for seat in seats}
    arguing = {seat.model.partition(":")[0] for seat in seats if seat.camp}
    providers = [(name, provider) for name, provider in workspace.settings.providers.items() if name in used]
    choices = [f"{name}:{provider.default}" for name, provider in sorted(providers, key=lambda p: p[0] in arguing)]
    return choices[0] if choices else _first_model(seats) or default_debaters(workspace)[0]


def default_judge(seats: Sequence[Seat], workspace: Workspace) -> str:
    """A cheap model from a service that already hears the debate, so a local debate stays local."""
    used = {seat.model.partition(":")[0] for seat in seats}
    cheap = (f"{name}:{provider.cheap}" for name, provider in workspace.settings.providers.items() if name in used)
    return next(cheap, _first_model(seats) or "off")  # people's turns are not judged


def cheap_beside(model: str, workspace: Workspace) -> str:
    """The cheap model of the same service, so that no second service hears the text; failing that, `model`."""
    providers = workspace.settings.providers.items()
    return next((f"{name}:{provider.cheap}" for name, provider in providers if model.startswith(f"{name}:")), model)


def people(plan: Plan) -> list[Seat]:
    return [seat for seat in plan.seats if seat.model == HUMAN]


def require_person(workspace: Workspace) -> None:
    if not workspace.watcher.attended:
        raise InputError(
            "`human` needs a person, so only `debate run`, `debate resume` and the web page can seat one. "
            "Use those, or seat a model."
        )


def vet(
    model: str,
    needed: Sequence[str],
    workspace: Workspace,
    *,
    judging: bool = False,
    seated: bool = False,
    keys: bool = True,
) -> str:
    """The full name of `model`, which must be well formed, write the `needed` languages and have its key."""
    model = model.strip()
    if model == HUMAN:
        if not seated:
            raise InputError(
                "`human` can only take a seat, as in: debate run TOPIC -a for=human -a against=local. "
                "To moderate, judge, score, coach or stand in, name a model."
            )
        require_person(workspace)
        return model
    if model.startswith("nli:"):
        if not judging or model == "nli:":
            raise InputError(f"`{model}` cannot be used here. nli:HUB_REPO is a classifier, for --judge or --scorer.")
        return model
    if model == "local":
        model = f"local:{_default_embedded(needed, workspace)}"
    elif (
        model.startswith("local:") and (path := Path(model.removeprefix("local:")).expanduser()).parts and _exists(path)
    ):
        model = f"local:{path.absolute()}"  # so that it resumes from any folder
    if missing := _unwritten(model, needed, workspace):
        raise _cannot_write(model, missing)
    workspace.pool.get(model)
    if keys:
        workspace.pool.require_key(model)
    if workspace.setup.budget_usd is not None and workspace.pool.price(model, 1, 1) is None:
        raise InputError(
            f"The price of {model} is unknown, so --budget cannot be kept. Add it under `prices` in config.yaml.",
            code="unknown-price",
            model=model,
        )
    return model


def _first_model(seats: Sequence[Seat]) -> str | None:
    return next((seat.model for seat in seats if seat.model != HUMAN), None)


def _default_embedded(needed: Sequence[str], workspace: Workspace) -> str:
    listed = workspace.settings.local.models
    able = [name for name in listed if not _unwritten(f"local:{name}", needed, workspace)]
    if ready := next((name for name in able if weights.is_downloaded(name)), None):
        return ready
    problems = []
    for name in able:
        if name not in workspace.downloadable:
            try:
                weights.list_hub_files(name)
                workspace.downloadable[name] = None
            except UnknownModelError as error:
                workspace.downloadable[name] = str(error)
                workspace.watcher.notice(f"{name} cannot be downloaded at the moment.")
        if (problem := workspace.downloadable[name]) is None:
            return name
        problems.append(problem)
    if len(able) < len(listed):
        unable = next(f"local:{name}" for name in listed if name not in able)
        raise _cannot_write(unable, _unwritten(unable, needed, workspace), problems)
    raise InputError("\n".join(problems))


def _unwritten(model: str, needed: Sequence[str], workspace: Workspace) -> str:
    """The first of the `needed` languages that the model lacks, or nothing."""
    written = workspace.settings.profile(model).languages
    return next((language for language in needed if written is not None and language not in written), "")


def _cannot_write(model: str, language: str, others: Sequence[str] = ()) -> InputError:
    """`others` says why the models that could write it are unavailable."""
    also = "".join(f"\n{problem}" for problem in others)
    return InputError(
        f"{model} cannot write {languages.name(language)}. Set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, "
        "or name a multilingual model such as local:Qwen/Qwen3-4B-GGUF or ollama:qwen3 with -a STANCE=MODEL "
        f"(for the coach, --model).{also}",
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
