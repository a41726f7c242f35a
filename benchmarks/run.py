"""Run every benchmark that needs no external data. This takes over an hour on two cores, most of it for `embedded`.

python benchmarks/run.py [NAME ...]
"""

import subprocess
import sys
from pathlib import Path

NAMES = ("side_by_side", "run_ahead", "scale", "pdf_reading", "money", "web_load", "soak", "embedded")


def main() -> None:
    wanted = sys.argv[1:] or NAMES
    if set(wanted) - set(NAMES):
        sys.exit(f"{__doc__}\nThe names are {', '.join(NAMES)}.")
    failed = []
    for name in wanted:
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
