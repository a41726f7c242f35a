"""Fixtures that write input files."""

import io
from collections.abc import Callable
from pathlib import Path

import pytest
from openpyxl import Workbook


@pytest.fixture(scope="module")
def save(tmp_path_factory: pytest.TempPathFactory) -> Callable[[str, str | bytes], Path]:
    folder = tmp_path_factory.mktemp("input")

    def write(name: str, content: str | bytes) -> Path:
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return write


@pytest.fixture(scope="module")
def workbook() -> Callable[..., bytes]:
    def build(**sheets: list[list[object]]) -> bytes:
        book, buffer = Workbook(), io.BytesIO()
        book.remove(book.worksheets[0])
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(buffer)
        return buffer.getvalue()

    return build


def picture(kind="PNG"):
    from PIL import Image

    Image.new("RGB", (60, 40), "blue").save(file := io.BytesIO(), kind)
    return file.getvalue()
