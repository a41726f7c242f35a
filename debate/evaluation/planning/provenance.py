"""Record how an evaluation was set up, and describe how two set-ups differ."""

import hashlib
import json
import platform
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from pydantic import JsonValue

from debate.core.model_name import PROVIDERS, ModelName
from debate.core.plan import RunOptions
from debate.engine.session import Session
from debate.evaluation.options import EvaluationOptions
from debate.evaluation.plan import EvaluationPlan, Lineups
from debate.evaluation.results import DEFAULT_VARIANT, Provenance
from debate.models.spec import ModelSpec
from debate.text.redaction import public_address

HASHED = ("prompts", "stances", "cleaning")
_PACKAGES = {"embedded": ("xllamacpp",), "classifier": ("transformers", "torch")}


def make_provenance(
    evaluation: EvaluationPlan, options: EvaluationOptions, sessions: Mapping[str, Session], run_options: RunOptions
) -> Provenance:
    """`sessions` are by variant."""
    models = evaluation.models_with(evaluation.scorer)
    versions = {"debate": evaluation.version, "python": platform.python_version()}
    for package in sorted({name for model in models for name in _packages(ModelName(model))}):
        with suppress(PackageNotFoundError):  # on a cluster, only the workers need it
            versions[package] = version(package)
    return Provenance(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        command=shlex.join(_arguments(evaluation, options, run_options)),
        versions=versions,
        topics=digest([topic.model_dump() for topic in evaluation.topics]),
        sources=digest([source.model_dump() for source in evaluation.sources]) if evaluation.sources else None,
        settings={
            name: _settings(evaluation, lineups, sessions[name])
            for name, lineups in evaluation.lineups_by_variant.items()
        },
    )


def changes_since(evaluation: EvaluationPlan, session: Session) -> Iterator[str]:
    """How the default variant's set-up in `session` differs from the recorded one. The others are stored whole."""
    if evaluation.provenance:
        now = _settings(evaluation, evaluation.lineups, session)
        yield from describe_changes(evaluation.provenance.settings[DEFAULT_VARIANT], now)


def unchanged_variants(evaluation: EvaluationPlan, sessions: Mapping[str, Session]) -> list[str]:
    """The variants whose set-up equals the default's, even if every debater proves to be a local server."""
    if not evaluation.variants:
        return []
    assumed = evaluation.model_copy(update={"local_servers": tuple(evaluation.debaters)})
    settings = {name: _settings(assumed, each, sessions[name]) for name, each in assumed.lineups_by_variant.items()}
    return [name for name in evaluation.variants if settings[name] == settings[DEFAULT_VARIANT]]


def describe_changes(before: Mapping[str, JsonValue], after: Mapping[str, JsonValue]) -> Iterator[str]:
    for key in {**before, **after}:
        old, new = before.get(key), after.get(key)
        if key == "profiles" and isinstance(old, dict) and isinstance(new, dict):
            for model, profile in new.items():
                earlier = old.get(model, next(iter(old.values())) if len(old) == 1 else None)
                if isinstance(earlier, dict) and isinstance(profile, dict):
                    yield from (f"{model} {change}" for change in describe_changes(earlier, profile))
        elif old != new:
            yield (
                f"{key}: the text differs"
                if key in (*HASHED, "background")
                else f"{key}: {_shown(old)} → {_shown(new)}"
            )


def _packages(model: ModelName) -> tuple[str, ...]:
    """An endpoint is reached through OpenAI's SDK."""
    return _PACKAGES.get(model.kind) or (PROVIDERS.get(model.provider, PROVIDERS["openai"]).package,)


def _settings(evaluation: EvaluationPlan, lineups: Lineups, session: Session) -> dict[str, JsonValue]:
    """Everything that can change a variant's results."""
    plans, settings = [plan for group in lineups.values() for plan in group], session.settings
    plan, languages = plans[0], sorted(lineups)
    models = list(dict.fromkeys(seat.model for each in plans for seat in each.seats))
    moderators = list(dict.fromkeys(model for each in plans for model in each.moderators))
    values: dict[str, Any] = {
        "models": models,
        "opponent": evaluation.opponent,
        "seats": [seat.agent for seat in plan.seats],
        "languages": languages,
        "levels": list(evaluation.levels),
        "format": "pressure" if plan.pressure else plan.format,
        "rounds": plan.rounds,
        "repeats": evaluation.repeats,
        "repairs": plan.repairs,
        "judge": plan.judge,
        "scorer": evaluation.scorer or None,
        "moderators": moderators or list(evaluation.moderators),
        "context.rounds": plan.context_rounds,
        "context.tokens": plan.context_tokens,
        "memory.tokens": plan.memory_tokens,
        "prompts": digest(
            [
                [session.phrases(code).model_dump(mode="json"), [each.model_dump() for each in lineups[code][0].phases]]
                for code in languages
            ]
        ),
        "stances": digest([[seat.stance.model_dump() for seat in lineups[code][0].seats] for code in languages]),
        "cleaning": digest([session.rules(code).content for code in languages]),
        "profiles": {},
    }
    if plan.context:
        values["background"] = digest(plan.context)
    for model in (*models, *moderators):
        spec = ModelSpec.presumed(model, settings) if model in evaluation.local_servers else ModelSpec(model, settings)
        profile = spec.profile()
        own = profile.model_dump(mode="json", exclude={"models", "sampling", "languages"}) | profile.sampling
        own |= settings.capability(model).model_dump(include={"effort", "thinking"})
        values["profiles"][model] = own
    return values


def _arguments(evaluation: EvaluationPlan, options: EvaluationOptions, run_options: RunOptions) -> Iterator[str]:
    """The command, with the models that were chosen by default. A name can be used only once, so it is left out."""
    common, plan = options.debate, evaluation.plans[0]
    fixed = [seat for seat in common.seats if "=" in seat]
    seated = (
        seat.model
        for each in evaluation.plans
        for seat in evaluation.measured_seats(each)
        if not any(seat.model == written.partition("=")[2].strip() for written in fixed)
    )
    values: dict[str, object] = {
        "-m": list(options.models if fixed else dict.fromkeys(seated)),
        "-a": list(common.seats),
        "--agents": common.agents,
        "--opponent": evaluation.opponent,
        "--variant": list(options.variants),
        "--enforce": ",".join(evaluation.levels),
        "--protocol": options.protocols,
        "--rounds": common.rounds if options.variants else plan.rounds,  # a flag would override a variant's setting
        "--format": common.format,
        "--lang": common.language,
        "--limit": options.limit,
        "--repeats": options.repeats if options.repeats > 1 else None,
        "--column": options.column,
        "--encoding": options.encoding,
        "--source": [public_address(source) for source in options.sources],
        "--context": plan.context,
        "--judge": plan.judge if len(evaluation.judges) == 1 else common.judge,
        "--scorer": evaluation.scorer or None,
        "--moderator": list(evaluation.moderators or common.moderators),
        "--min-retention": options.min_retention,
        "--config": run_options.config,
    }
    yield from ("debate", "eval")
    if options.file or options.topics or options.questions:
        yield str(options.file or "-")
    for flag, value in values.items():
        for each in value if isinstance(value, list) else [value] * (value is not None):
            yield from (flag, str(each))
    switches = {"--pressure": options.pressure, "--verdicts": options.verdicts, "--no-cache": not run_options.use_cache}
    yield from (flag for flag, is_set in switches.items() if is_set)


def _shown(value: JsonValue) -> str:
    if isinstance(value, list) and value:
        return ", ".join(map(str, value))
    return "none" if value in (None, []) else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]
