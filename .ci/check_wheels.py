"""Check that an install needs no compiler on any supported platform and Python. The argument is the path of uv.

pip takes the newest version even if it has no wheel. So the versions chosen from wheels alone must be the same.
"""

import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
CLASSIFIERS = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]["classifiers"]
PYTHONS = [each.rpartition(" ")[2] for each in CLASSIFIERS if "Python :: 3." in each]


def problem(platform, python):
    command = [sys.argv[1], "pip", "compile", "pyproject.toml", "--quiet", "--no-header", "--no-annotate"]
    command += ["--extra=web", "--extra=mcp", "--extra=cluster", f"--python-platform={platform}"]
    newest, wheels = (
        subprocess.run([*command, f"--python-version={python}", *more], capture_output=True, text=True)
        for more in ([], ["--only-binary=:all:"])
    )
    if newest.returncode or wheels.returncode:
        return f"{platform}, Python {python}: {newest.stderr}{wheels.stderr}"
    if missing := set(newest.stdout.split()) - set(wheels.stdout.split()):
        return f"{platform}, Python {python}: no wheel for {', '.join(sorted(missing))}"
    return None if "xllamacpp==" in wheels.stdout else f"{platform}, Python {python}: no embedded runtime"


with ThreadPoolExecutor(10) as pool:  # they mostly wait for the index
    problems = list(filter(None, pool.map(lambda pair: problem(*pair), product(PLATFORMS, PYTHONS))))
sys.exit("\n".join(problems) or (None if PYTHONS else "pyproject.toml names no Python version."))
