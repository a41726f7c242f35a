"""`debate init` and `debate doctor`: copy the shipped files for editing, and check the installation."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from debate import report
from debate.core.files import bundled, home
from debate.core.model_name import EMBEDDED
from debate.core.plan import RunOptions
from debate.core.settings import Profile
from debate.core.stances import load_phases, load_stance, names_in
from debate.engine.client import gather
from debate.engine.context import cleaner_for
from debate.engine.log import RunListener
from debate.engine.planning.selection import configured_models, validate_model
from debate.engine.session import Session, open_session
from debate.errors import DebateError
from debate.models.local import download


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
        wanted = [model for model in wanted if model != EMBEDDED and session.registry.spec(model).kind != "classifier"]
        diagnoses += await gather([partial(_check_model, model, session) for model in dict.fromkeys(wanted)])
        for extra, module in (("nli", "transformers"), ("cluster", "distributed"), ("web", "fastapi"), ("mcp", "mcp")):
            hint = f'for this extra, run in the checkout: pip install ".[{extra}]"'
            installed = Diagnosis(extra, "ok", "installed")
            diagnoses.append(installed if find_spec(module) else Diagnosis(extra, "absent", hint))
        return diagnoses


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
