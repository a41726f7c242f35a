import io

import pytest

from debate.documents.sources import read_sources
from debate.inputs import progress
from tests.support.pdfs import pdf, text_at


@pytest.mark.parametrize("is_terminal", [True, False])
def test_long_reading_shows_a_bar_only_in_a_terminal(tmp_path, monkeypatch, is_terminal):
    (tmp_path / "a.pdf").write_bytes(pdf(text_at(50, 700, "Rent fell."), text_at(50, 700, "Pay rose.")))
    (tmp_path / "b.csv").write_text("Item,Cost\nRent,900\n")
    stderr = type("Stream", (io.StringIO,), {"isatty": lambda self: is_terminal})()
    monkeypatch.setattr("sys.stderr", stderr)
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)

    assert len(read_sources([str(tmp_path)], notice=pytest.fail)) == 2
    assert [text in stderr.getvalue() for text in ("0/2", "pages", "files", "rows")] == [is_terminal] * 4
