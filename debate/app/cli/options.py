"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from debate.core.plan import RunOptions

Id = Annotated[str, Argument(metavar="ID", help="From `debate list`: its first characters, or a name.")]
Seats = Annotated[
    list[str] | None,
    Option(
        "-a",
        "--agent",
        metavar="STANCE=MODEL",
        help="One seat; give 2 to 4. Stances: for, against, neutral, user-advocate, or your own.",
    ),
]
Agents = Annotated[int | None, Option("--agents", metavar="N", help="Take the first N default seats (3).")]
Rounds = Annotated[int | None, Option("-r", "--rounds", metavar="N", help="Rounds (3, at most 200).")]
Moderators = Annotated[
    list[str] | None, Option("--moderator", metavar="MODEL", help="Writes the verdict. Repeat it for a panel.")
]
Judge = Annotated[str | None, Option("--judge", metavar="MODEL|off", help="Detects each turn's position.")]
Fallback = Annotated[
    list[str] | None, Option("--fallback", metavar="MODEL", help="Tried, in order, when a model keeps failing.")
]
Language = Annotated[str | None, Option("--lang", metavar="CODE", help="The language (that of the topic).")]
Format = Annotated[str | None, Option("--format", metavar="NAME", help="rounds, oxford, cross-exam, panel or yours.")]
Sources = Annotated[
    list[str] | None,
    Option(
        "--source", metavar="FILE", help="A document, table or code to argue from; a folder, a URL, or - for stdin."
    ),
]
Web = Annotated[bool, Option("--web", help="Each side first searches the web. Documents and context stay out of it.")]
Budget = Annotated[float | None, Option("--budget", metavar="USD", help="Stop before spending more than this.")]
Coach = Annotated[bool, Option("--coach", help="Have the moderator coach the human seat after each of its turns.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor write the response cache.")]
Config = Annotated[Path | None, Option("--config", metavar="FILE", help="Settings to use instead of ./config.yaml.")]
Out = Annotated[Path | None, Option("-o", "--out", metavar="DIR", help="The folder for reports (./reports).")]
Json = Annotated[bool, Option("--json", help="Print one JSON document, and nothing else, on stdout.")]
Encoding = Annotated[str | None, Option("--encoding", metavar="NAME", help="The encoding, if the file is misread.")]
Cluster = Annotated[
    str | None, Option("--cluster", metavar="ADDRESS", help="Run an evaluation on this Dask scheduler's workers.")
]


def run_options(
    config: Path | None, *, out: Path | None = None, no_cache: bool, budget: float | None = None
) -> "RunOptions":
    from debate.engine.planning.planning import make_run_options

    return make_run_options(config=config, out=out, use_cache=not no_cache, budget_usd=budget)
