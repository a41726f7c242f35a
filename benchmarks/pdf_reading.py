"""The CPU time to read a PDF of 500 pages, and its ratio to that of another checkout.

python benchmarks/pdf_reading.py [CHECKOUT]
"""

import random
import sys
import textwrap
from pathlib import Path

from measuring import DEBATE, new_home, table

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.support.pdfs import pdf, table_at, text_at  # noqa: E402

PAGES = 500
WORDS = "the supplier shall deliver each order within thirty days and bear all costs of carriage to our depot".split()  # noqa: SIM905


def page(number: int, chance: random.Random) -> str:
    """Five paragraphs, a header and a page number. Every fifth page has a table, and half of those are ruled."""
    drawing = text_at(50, 770, "Master services agreement") + text_at(290, 30, f"Page {number}")
    for index in range(5):
        sentences = (" ".join(chance.choices(WORDS, k=18)).capitalize() + "." for _ in range(6))
        drawing += text_at(50, 730 - 100 * index, *textwrap.wrap(" ".join(sentences), 100))
    rows = [("Depot", "Vans", "Cost"), *((f"Depot {row}", row, chance.randrange(9000)) for row in range(7))]
    return drawing + (table_at(50, 210, rows, ruled=number % 10 == 0) if number % 5 == 0 else "")


def main() -> None:
    chance = random.Random(0)
    raw = pdf(*(page(number, chance) for number in range(1, PAGES + 1)))
    times = {}
    for checkout in (ROOT, *(Path(name).resolve() for name in sys.argv[1:])):
        with new_home({"PYTHONPATH": str(checkout), "OPENAI_API_KEY": "unused"}) as home:
            (home.folder / "long.pdf").write_bytes(raw)
            command = (*DEBATE, "run", "We should sign", "--dry-run")
            times[checkout] = home.cost(*command, "--source", "long.pdf").cpu - home.cost(*command).cpu
    rows = [(checkout, f"{cpu:.1f}", f"{times[ROOT] / cpu:.2f}") for checkout, cpu in times.items()]
    table(f"Reading {PAGES} pages", [("checkout", "CPU s", "this one / it"), *rows])


if __name__ == "__main__":
    main()
