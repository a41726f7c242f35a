"""A SearXNG server and the pages that it finds, on 127.0.0.1."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HOURS = "A survey of schools found that homework takes pupils 12 hours a week, and that they sleep less for it."
GRADES = "In a trial with 900 pupils, regular homework raised the grades in mathematics by 8% within one year."
JAPANESE = "文部科学省の調査では、宿題に週12時間かかる生徒は睡眠時間が短いことが分かりました。"
SNIPPET = "An engine says that 77 percent of homework is useless, which no page does."


def page(*paragraphs, title="A page"):
    body = "".join(f"<h2>Part {number}</h2><p>{text}</p>" for number, text in enumerate(paragraphs))
    return f"<!doctype html><html><head><title>{title}</title></head><body><nav>Homework menu</nav>{body}</body></html>"


class Web(ThreadingHTTPServer):
    """`pages` has a text, bytes with their media type, or a redirect for each path. `find` gives a query's addresses,
    or else a status and a body.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.searxng = f"http://127.0.0.1:{self.server_port}"
        self.hours, self.grades = self.url("hours"), self.url("grades")
        self.pages = {
            "/hours": page("Our canteen opens at noon, and it serves soup on most days of the winter.", HOURS),
            "/grades": page(GRADES, title="Trial &amp; error"),
            "/ja": (page(JAPANESE, title="宿題の調査").encode("cp932"), "text/html"),
        }
        self.find = lambda query: [self.hours, self.grades]
        self.searches, self.heard = [], []

    def url(self, name):
        return f"http://{name}.example:{self.server_port}/{name}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        web, url = self.server, urlsplit(self.path)
        web.heard.append(f"{self.path}\n{self.headers}")
        if url.path == "/search":
            web.searches.append(fields := dict(parse_qsl(url.query)))
            found = web.find(fields["q"]) if fields.get("format") == "json" else (200, page("Results"))
            if isinstance(found, list):
                results = [
                    {"url": each, "title": f"On {each.rpartition('/')[2]}", "content": SNIPPET} for each in found
                ]
                found = 200, json.dumps({"query": fields["q"], "results": results, "unresponsive_engines": []})
            return self._send(found[0], found[1].encode(), "application/json")
        content = web.pages.get(url.path)
        if isinstance(content, tuple):
            return self._send(200, *content)
        if content and content.startswith("http"):
            return self._send(302, b"", "text/html", location=content)
        return self._send(200 if content else 404, (content or "").encode(), "text/html; charset=utf-8")

    def _send(self, status, body, media, **headers):
        self.send_response(status)
        for name, value in {"content-type": media, "content-length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
