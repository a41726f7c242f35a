"""A debate's report. `compose` builds the content once, and each renderer only lays it out."""

from debate.report.files import export, holds, require_writable, save, write
from debate.report.render import html, markdown
from debate.report.summary import headline

__all__ = ["export", "headline", "holds", "html", "markdown", "require_writable", "save", "write"]
