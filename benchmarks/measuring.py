"""Run a command in a separate debate home, and measure its time, CPU and memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

DEBATE = (sys.executable, "-m", "debate")

# A child's peak memory starts at its parent's, so commands are started from this small process.
_METER = """
import os, sys, time
start = time.monotonic()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.monotonic() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(bool(status))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float


@dataclass(frozen=True)
class Home:
    folder: Path
    env: dict[str, str]

    def cost(self, *command: str | Path) -> Cost:
        seconds, cpu, peak = map(float, self.output(sys.executable, "-S", "-c", _METER, *command).split())
        return Cost(seconds, cpu, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))

    def output(self, *command: str | Path) -> str:
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"A measured command failed:\n{done.stderr}")
        return done.stdout


@contextmanager
def new_home(env: dict[str, str], config: str = "") -> Iterator[Home]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(config)
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        yield Home(Path(folder), inherited | env | {"DEBATE_HOME": folder})


def table(title: str, rows: Sequence[Sequence[object]]) -> None:
    """The first row is the heading."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    print(f"\n{title} (load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores, {time.strftime('%H:%M')})")
    for row in rows:
        print("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip(), flush=True)
