"""`debate init` and `debate doctor`: copy the shipped files for editing, and check the installation and its speed."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import anyio

from debate import report
from debate.core.config.files import bundled, home
from debate.core.config.settings import Profile
from debate.core.config.stances import load_phases, load_stance, names_in
from debate.core.model_name import ModelName
from debate.core.plan import RunOptions
from debate.core.state import Debate
from debate.engine.client import gather
from debate.engine.context import cleaner_for
from debate.engine.log import RunListener
from debate.engine.planning.selection import configured_models, validate_model
from debate.engine.session import Session, open_session
from debate.errors import DebateError
from debate.models.hosted.servers import identify
from debate.models.local import download
from debate.models.local.speedups import Speedup, library_speedups
from debate.report.wording import get_wording

_OLLAMA_MODEL = "granite3.3:2b"
_PROBE_SECONDS = 2


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    state: Literal["ok", "absent", "problem"]
    detail: str


def copy_defaults(folder: Path) -> dict[Path, bool]:
    """Copy config.yaml and stances/ into `folder`. Returns whether each file was written; none is overwritten."""
    stances = bundled("stances")
    copies = {folder / "config.yaml": bundled("config.yaml")}
    copies |= {folder / "stances" / path.relative_to(stances): path for path in sorted(stances.rglob("*.yaml"))}
    written = {target: not os.path.lexists(target) for target in copies}
    for target, source in copies.items():
        if written[target]:
            report.write(target, source.read_bytes(), replace=False)
    return written


async def diagnose(models: Sequence[str], run_options: RunOptions, listener: RunListener) -> list[Diagnosis]:
    """Check the settings, the history, each key and the extra `models`. Nothing is paid for or downloaded."""
    async with open_session(run_options, listener) as session:
        diagnoses = [Diagnosis("home", "ok", str(home())), *_check_files(session)]
        keyed, wanted = session.registry.keyed_providers(), list(models)
        for name, provider in session.settings.providers.items():
            if name in keyed:
                wanted += [f"{name}:{provider.default}", f"{name}:{provider.cheap}"]
            else:
                diagnoses.append(Diagnosis(name, "absent", f"no key in {' or '.join(provider.key_variables)}"))
        wanted += [*configured_models(session.settings), *(f"local:{name}" for name in session.settings.local.models)]
        # A bare `local` is one of those just listed, and checking a classifier would download it.
        wanted = [
            each.name
            for each in map(ModelName, wanted)
            if each.kind != "classifier" and (each.id or not each.has_weights)
        ]
        diagnoses += await gather([partial(_check_model, model, session) for model in dict.fromkeys(wanted)])
        for extra, module in (("nli", "transformers"), ("cluster", "distributed"), ("web", "fastapi"), ("mcp", "mcp")):
            hint = f'for this extra, run in the checkout: pip install ".[{extra}]"'
            installed = Diagnosis(extra, "ok", "installed")
            diagnoses.append(installed if find_spec(module) else Diagnosis(extra, "absent", hint))
        return [*diagnoses, *(Diagnosis("speed", "absent", line) for line in await speed_advice(session, "en"))]


async def speed_advice(session: Session, language: str) -> list[str]:
    """A line with its command for each faster way to run a local debate, the fastest first."""
    found = library_speedups()
    if await _has_ollama(session):
        seats = " ".join(f"-a {stance}=ollama:{_OLLAMA_MODEL}" for stance in ("for", "against", "neutral"))
        found.append(Speedup("ollama", f"ollama pull {_OLLAMA_MODEL} && debate run TOPIC {seats} --judge local"))
    found.sort(key=lambda each: each.kind == "build")
    return [get_wording(language)(f"speed.{each.kind}", command=each.command) for each in found]


async def _has_ollama(session: Session) -> bool:
    """Whether it runs on this machine. No other machine is asked."""
    if not shutil.which("ollama"):
        return False
    with suppress(DebateError), anyio.move_on_after(_PROBE_SECONDS):
        service = session.registry.spec(f"ollama:{_OLLAMA_MODEL}").service
        return service.on_this_machine and (await identify(service)).kind == "ollama"
    return False


async def advise_once(debate: Debate, run_options: RunOptions, listener: RunListener) -> None:
    """After the first debate on the embedded model, name the fastest other way, if there is one."""
    marker = home() / "speed-advised"
    if marker.exists() or not any(ModelName(seat.model).kind == "embedded" for seat in debate.plan.seats):
        return
    with suppress(OSError):
        marker.touch()
    async with open_session(run_options, listener) as session:
        for line in (await speed_advice(session, debate.plan.language))[:1]:
            listener.notice(line)


def _check_files(session: Session) -> list[Diagnosis]:
    def formats() -> str:
        names = names_in([folder / "formats" for folder in session.stance_folders])
        for name in names:
            load_phases(name, 1, "en", session.stance_folders)
        return ", ".join(names)

    def stances() -> str:
        names = names_in(session.stance_folders)
        for language in ("en", "ja"):
            session.phrases(language)
            for name in names:
                stance = load_stance(name, language, session.stance_folders)
                cleaner_for(stance, Profile(), session.rules(language))
        return ", ".join(names)

    def reports() -> str:
        existed = session.out.exists()
        report.require_writable(session.out)
        if not existed:
            session.out.rmdir()
        return str(session.out)

    diagnoses = []
    checks = {
        "stances": stances,
        "formats": formats,
        "history": lambda: f"{len(session.history.entries())} stored",
        "reports": reports,
    }
    for subject, check in checks.items():
        try:
            diagnoses.append(Diagnosis(subject, "ok", check()))
        except DebateError as error:
            diagnoses.append(Diagnosis(subject, "problem", str(error)))
    return diagnoses


async def _check_model(model: str, session: Session) -> Diagnosis:
    spec = session.registry.spec(model)
    if spec.kind == "embedded":
        if download.is_downloaded(spec.id):
            return Diagnosis(model, "ok", "on disk")
        return Diagnosis(model, "absent", "not on disk; fetched on first use")
    try:
        await session.check_models([validate_model(model, (), session)])
    except DebateError as error:
        return Diagnosis(model, "problem", str(error))
    return Diagnosis(model, "ok", "the look-up found no problem")
