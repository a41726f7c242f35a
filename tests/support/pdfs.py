"""Small PDFs, written from drawing operators. Pages are 600 by 800 points."""

import io
import zlib

PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
HELVETICA = "/Subtype /Type1 /BaseFont /Helvetica"


def text_at(x, y, *lines, size=10):
    return "".join(f"BT /F {size} Tf {x} {y - 1.2 * size * down} Td ({line}) Tj ET " for down, line in enumerate(lines))


def table_at(x, y, rows, *, ruled=False):
    """Cells are 100 points wide and 18 high."""
    return "".join(
        text_at(x + 100 * across + 3, y - 18 * down + 5, cell)
        + (f"{x + 100 * across} {y - 18 * down} 100 18 re S " if ruled else "")
        for down, row in enumerate(rows)
        for across, cell in enumerate(row)
    )


def font_of(letters):
    """A font that has these letters too, and the table with which `str.translate` encodes text for it."""
    names = " ".join(f"/uni{ord(letter):04X}" for letter in letters)
    codes = {ord(letter): 128 + index for index, letter in enumerate(letters)}
    widths = f"/FirstChar 0 /Widths [{'500 ' * 256}]"
    return f"/Subtype /Type1 /BaseFont /Own {widths} /Encoding << /Differences [128 {names}] >>", codes


def pdf(*pages, font=HELVETICA, entries="", password=None):
    """`entries` are added to each page's dictionary."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>".encode(),
        f"<< /Type /Font {font} >>".encode(),
    ]
    for drawing in pages:
        data = zlib.compress(drawing.encode("latin-1"))
        page = f"/MediaBox [0 0 600 800] /Contents {len(objects) + 2} 0 R /Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {page} {entries} >>".encode())
        objects.append(b"<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream" % (len(data), data))
    raw, offsets = b"%PDF-1.4\n", b""
    for number, content in enumerate(objects, start=1):
        offsets += b"%010d 00000 n \n" % len(raw)
        raw += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    trailer = b"trailer\n<< /Root 1 0 R /Size %d >>\nstartxref\n%d\n%%%%EOF" % (size, len(raw))
    raw += b"xref\n0 %d\n0000000000 65535 f \n%s%s" % (size, offsets, trailer)
    if password is None:
        return raw
    import pypdf

    writer = pypdf.PdfWriter(clone_from=io.BytesIO(raw))
    writer.encrypt(password, "owner")
    writer.write(file := io.BytesIO())
    return file.getvalue()
