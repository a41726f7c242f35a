"""Settings and stance files as one record, to be stored with a variant or sent to a worker."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from debate.core.config.files import bundled, merge, parse
from debate.core.config.settings import Config, Settings
from debate.records import Record


class ConfigSnapshot(Record):
    settings: str
    """JSON, without `providers` and `endpoints`, which decide where keys are sent."""
    stances: tuple[dict[str, str], ...]
    """The user's stance folders, highest priority last: each file's bytes in hex, by its relative path."""

    @classmethod
    def of(cls, config: Config, *, without: tuple[str, ...] = ()) -> "ConfigSnapshot":
        """`without` names more sections of the settings to leave out."""
        return cls(
            settings=config.settings.model_dump_json(exclude={"providers", "endpoints", *without}, exclude_unset=True),
            stances=tuple(
                {
                    file.relative_to(folder).as_posix(): file.read_bytes().hex()
                    for file in sorted(folder.rglob("*.yaml"))
                }
                for folder in config.stance_folders
                if folder != bundled("stances").resolve()
            ),
        )

    @contextmanager
    def restored(self, base: Settings) -> Iterator[Config]:
        """`base` supplies what the snapshot lacks. Its profiles are not used, since they would change the results."""
        data = base.model_dump(mode="json", exclude_unset=True, exclude={"profiles"})
        settings = parse(Settings, merge(data, json.loads(self.settings)), "The evaluation's settings")
        with tempfile.TemporaryDirectory(prefix="debate-stances-") as folder:
            layers = [Path(folder, str(number)) for number in range(len(self.stances))]
            for layer, files in zip(layers, self.stances, strict=True):
                for name, content in files.items():
                    (layer / name).parent.mkdir(parents=True, exist_ok=True)
                    (layer / name).write_bytes(bytes.fromhex(content))
            yield Config(settings, (bundled("stances"), *layers))
