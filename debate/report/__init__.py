"""A debate's report. `compose` builds the content once, and each renderer only lays it out."""

from debate.report.render import html, markdown, require_writable, save
from debate.report.verdict import headline

__all__ = ["headline", "html", "markdown", "require_writable", "save"]
