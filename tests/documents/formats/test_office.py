"""One document, as LibreOffice saves it in two formats."""

import io
import zipfile
from pathlib import Path

import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.errors import InputError

FILES = {path.name: path.read_bytes() for path in sorted(Path(__file__).with_name("files").iterdir())}


@pytest.mark.parametrize("name", FILES)
def test_a_document_is_read_as_it_is_shown(texts, name):
    notices = []

    assert texts(name, FILES[name], notices) == [
        "Part I Terms",
        "2. Fees",
        "2.1 The fee is $70 per m².[^1]",
        "[^1]: It rises by 9%.",
        "An aside.",
        "2.2 Interest is 1/(4×P^2) a month.",
        "3. Costs",
        "Site: Leeds | Item: Rent | Cost: 4000",
        "Site: Leeds | Item: Power | Cost: 900",
        "The end.",
    ]
    assert notices == [
        f"{name}: {what} is left out." for what in ("each comment", "text that is struck through or hidden")
    ]


def archive(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for path, content in parts.items():
            packed.writestr(path, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"content.xml": b" " * 30_000_001}, "30 MB unpacked"),
        ({"ppt/a": b"", "_rels/.rels": b" " * 30_000_001}, "30 MB unpacked"),
        ({"content.xml": bytes(range(256))}, "has a password"),
        ({"content.xml": b"<a><body><spreadsheet/></body></a>"}, "not an OpenDocument text"),
        ({"memo.txt": b"Rent."}, "Unpack it"),
    ],
)
def test_a_refusal_names_its_cause(texts, parts, cause):
    with pytest.raises(InputError, match=cause):
        texts("a", archive(parts))


def samples():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Plan"
    deck.save(file := io.BytesIO())
    mail = b"Subject: =?utf-8?B?w6k=?=\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nRent.\n--b\n"
    mail += b"Content-Type: text/html; charset=euc-jp; name*=utf-8''%41.html\n\n<p>Rent.\n--b--"
    return FILES | {"a.pptx": file.getvalue(), "a.eml": mail}


SAMPLES = samples()


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.sampled_from(list(SAMPLES)), st.floats(0, 1), st.integers(0, 30), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_by_name(texts, name, position, length, junk):
    raw = SAMPLES[name]
    at = int(position * len(raw))
    try:
        assert texts(name, raw[:at] + junk + raw[at + length :], [])
    except InputError as error:
        assert name in str(error)
