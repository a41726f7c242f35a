"""Run debates with injected faults, killed processes and damaged storage. Stops at the first failed check.

python benchmarks/soak.py [--debates 1000] [--kills 50] [--seed 1]
"""

import argparse
import logging
import sys
import tempfile
from pathlib import Path

from measuring import table

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.soak import trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--debates", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    logging.getLogger("debate").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        root, seed = Path(scratch), options.seed
        table(
            "A fifth of the calls fail",
            sorted(trials.storm(root / "storm", debates=options.debates, seed=seed).items()),
        )
        follow_ups = trials.follow_ups(root / "follow-ups", debates=options.debates // 20, seed=seed)
        table("Follow-ups under a budget", sorted(follow_ups.items()))
        table("Killed at random", sorted(trials.kills(root / "kills", times=options.kills, seed=seed).items()))
        rows = [
            *(
                (f"a disk full at {kb} kB", trials.full_disk(root / str(kb), room=kb * 1000))
                for kb in (20, 120, 250, 330)
            ),
            ("a corrupt cache", trials.corrupt_cache(root / "cache", seed=seed)),
            ("a locked store", trials.locked_store(root / "locked")),
            ("a newer store", trials.newer_store(root / "newer")),
        ]
        table("Damaged storage", rows)


if __name__ == "__main__":
    main()
