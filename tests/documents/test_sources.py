"""Tables, web pages, code, folders and addresses as documents."""

import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import openpyxl
import pytest

from debate.documents import download
from debate.documents.passages import excerpts_of
from debate.documents.sources import read_sources, read_uploads
from debate.errors import InputError

PAGE = b"<html><head><style>p{}</style></head><body><script>track()</script><p>Rent is &pound;40.</p></body></html>"
REDIRECTS = {"/moved": "/page", "/loop": "/loop", "/offer.PDF": "/page", "/plan.csv": "/page", "/d/1": "/login?to=1"}
CSV = b"Item,Cost\nRent,40\n"
CSV_TYPES = {"/a.csv": "application/vnd.ms-excel", "/export": "application/vnd.ms-excel", "/b.csv": "text/html"}


def read(*places, notices=None):
    return read_sources([str(place) for place in places], notice=pytest.fail if notices is None else notices.append)


def texts(source):
    return [passage.text for passage in excerpts_of(source)]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_csv_cell_keeps_its_headings(tmp_path, separator):
    (path := tmp_path / "costs.csv").write_text("Item,2025 ($k),2026 ($k)\nTools,45,60\n".replace(",", separator))

    (passage,) = excerpts_of(read(path)[0])

    assert (passage.place, passage.text) == ("line 2", "Item: Tools | 2025 ($k): 45 | 2026 ($k): 60")


def test_a_workbook_keeps_its_title_sheet_and_units(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Plan"
    for row in (["In thousands"], ["Item", "Cost", "Share"], ["Tools", 45, 0.25]):
        book.active.append(row)
    book.active["B3"].number_format, book.active["C3"].number_format = '"$"#,##0', "0%"
    book.save(path := tmp_path / "costs.xlsx")

    (row,) = excerpts_of(read(path)[0])

    assert row.text == "In thousands | Item: Tools | Cost: $45 | Share: 25%"
    assert row.place.endswith("row 3")


def test_html_is_read_as_its_text(tmp_path):
    (path := tmp_path / "page.html").write_bytes(PAGE)

    assert texts(read(path)[0]) == ["Rent is £40."]


def test_a_folder_gives_its_documents_and_code_but_no_secrets(tmp_path):
    (folder := tmp_path / "project" / "src").mkdir(parents=True)
    (folder / "app.py").write_text("def f():\n    return 1\n")
    (folder.parent / ".env").write_text("KEY=secret")
    (folder.parent / "logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0")
    (folder.parent / "outside.md").symlink_to(__file__)
    notices = []

    (source,) = read(folder.parent, notices=notices)

    assert (source.name, texts(source)) == ("src/app.py", ["def f():\n    return 1"])
    assert all(name in " ".join(notices) for name in (".env", "logo.png", "outside.md"))


@pytest.fixture
def site():
    asked, done = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(path := self.path.partition("?")[0])
            if not self.headers["User-Agent"].startswith("debate-orchestrator/"):
                self.send_error(403)
                return
            if path == "/slow":
                done.wait(30)
                return
            self.send_response(302 if path in REDIRECTS else 404 if path == "/gone" else 200)
            self.send_header("Location", REDIRECTS.get(path, ""))
            self.send_header("Content-Type", CSV_TYPES.get(path, "text/html; charset=utf-8"))
            self.end_headers()
            self.wfile.write(b"x " * 600_000 if path == "/large" else CSV if path in CSV_TYPES else PAGE)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        done.set()
        server.shutdown()


def test_an_address_is_fetched_and_its_query_is_not_kept(site, caplog):
    caplog.set_level(logging.INFO)

    (source,) = read(site[0].replace("http://", "HTTP://user:secret@") + "/moved?token=secret")

    assert texts(source) == ["Rent is £40."]
    assert "secret" not in source.model_dump_json() + caplog.text


@pytest.mark.parametrize("start", ["http://user:secret@", "http://user:secret/1@", "ftp://user:secret@"])
def test_an_error_does_not_show_the_password_of_an_address(site, start):
    with pytest.raises(InputError, match="/gone") as caught:
        read(site[0].replace("http://", start) + "/gone?token=secret")

    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("format_id", "value", "shown"),
    [(31, 46113, "2026-04-01"), (58, 46113, "2026-04-01"), (32, 46113.5, "12:00:00"), (31, 1e11, "100000000000")],
)
def test_an_east_asian_date_is_read_as_a_date(tmp_path, format_id, value, shown):
    book = openpyxl.Workbook()
    for row in (["項目", "期日"], ["契約", value]):
        book.active.append(row)
    book.active["B2"].number_format = "0"
    book.active["B2"]._style.numFmtId = format_id
    book.save(path := tmp_path / "dates.xlsx")

    assert texts(read(path)[0]) == [f"項目: 契約 | 期日: {shown}"]


@pytest.mark.parametrize(
    ("path", "message"),
    [("loop", "redirects more than"), ("gone", "HTTP 404"), ("large", "1 MB"), ("slow", "took more")],
)
def test_an_address_has_limits(site, monkeypatch, path, message):
    monkeypatch.setattr(download, "MAX_MEGABYTES", 1)
    monkeypatch.setattr(download, "MAX_SECONDS", 0.2 if path == "slow" else 30)

    with pytest.raises(InputError, match=message):
        read(f"{site[0]}/{path}")


@pytest.mark.parametrize("path", ["/offer.PDF", "/plan.csv", "/d/1"])
def test_a_page_in_place_of_the_document_is_refused(site, path):
    with pytest.raises(InputError, match="leads to a web page, such as one to sign in"):
        read(site[0] + path)


@pytest.mark.parametrize("path", CSV_TYPES)
def test_a_csv_is_read_though_it_is_served_as_another_type(site, path):
    assert texts(read(site[0] + path)[0]) == ["Item: Rent | Cost: 40"]


def test_an_upload_named_like_an_address_is_not_fetched(site):
    (source,) = read_uploads([(f"{site[0]}/page", b"My own text.")], notice=pytest.fail)

    assert (texts(source), site[1]) == (["My own text."], [])


def test_a_row_of_units_joins_the_header(tmp_path):
    (path := tmp_path / "costs.csv").write_text("Item,Cost,Weight\n,EUR,kg\nTools,45,60\n")

    assert texts(read(path)[0]) == ["Item: Tools | Cost EUR: 45 | Weight kg: 60"]
