"""Find the factual claims of a speech, and the sentences of the documents that may bear on each.

Nothing here decides whether a claim is true. A model reads them (see `engine/moderator/claims.py`).
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

import regex

from debate.claims.arithmetic import is_same
from debate.claims.conflicts import EXCEEDS, NEGATION, YEAR, has_opposite_sign
from debate.claims.numbers import MEASURES, Figure, find_figures, may_have_figures
from debate.documents.passages import Excerpt, SourceIndex
from debate.documents.tables import SEPARATOR
from debate.text import sentences
from debate.text.language import detect
from debate.text.terms import alphanumerics, find_quote, terms

# Anything shorter is a scare quote or a term, not a claim about what a document says.
_MIN_QUOTE_WORDS = 5
_MIN_QUOTE_CHARACTERS = 12
# A sentence with no figure is a claim if this much of it is in one sentence of the documents.
_MIN_SHARED_TERMS = 3
_MIN_SHARED_PART = 0.6
_SEARCHED_PASSAGES = 12
_MAX_WHOLE_TOKENS = 32
_MIN_CLAUSE_TOKENS = 6
_FIGURE_WEIGHT = 1.5  # of a shared figure, in shared terms

_PROPOSAL = regex.compile(
    r"""(?ix) \b(?: should | ought | let['’]s | let\ us | (?:I|we)\ (?:would\ )?(?:propose|suggest|recommend|urge)
                  | (?:my|our)\ (?:proposal|suggestion|recommendation) )\b
      | ^\W*(?:(?:so|then|first|instead),?\ )?(?:run|start|try|set|give|launch|begin|pilot|test)\ (?:an?|with|it|the)\b
      | 提案(?:し|です|は) | べき | ましょう | てはどう | てください | [?？]\W*$
      | (?:[のほ]う?|方)が(?:よい|良い|いい|望ましい|妥当|現実的) | 勧め(?:し?ます|る) | ませんか
      | (?:提言|推奨)(?:します|したい)"""
)
# In 「まず2名を採り、半年後に見直す」, the clauses that have no subject take their mood from the end of the sentence.
_PLAN = regex.compile(
    r"^\W*(?:まず|最初に|当面|手始めに)"
    r"(?!.*(?:た|だ|です|(?:[てで]い|あり|でき|なり|かかり|要し)ます|(?:[てで]い|あ|でき|な|かか|要す)る)\W*$)"
)
_ACTION = regex.compile(
    r"(?:\G|(?<=(?:ので|ため|から)、))(?:\W*(?:まず|当面)は?、?)?"
    r"(?=[^、]*を)(?:(?!ため、|ので、|から、|ており|昨年|去年|すでに|既に|現在)(?:[でに]は|[^はが、]))+(?:、|$)"
)
# "We should stop, because costs rose 12%" proposes one thing and claims another.
_CLAUSE_LINK = regex.compile(
    r"(?i)\b(?:because|since|given|so that|but|whereas|which)\b|, (?:as|so|and)\b|[;—]"
    r"|なぜなら|(?:ので|ため|から|が|り|し)、"
)
_CLAUSE_START = regex.compile(r"(?<=[,;] |[、；—])|(?<= )(?=(?:and|because|but|whereas|while) )")
_CLAUSE_EDGES = regex.compile(
    r"(?i)^(?:(?:and|as|because|but|considering|especially|given|moreover|since|whereas|while|with),? )+|[,;、；— ]+$"
)
_PLACE = (
    r"(?P<unit>\b(?:lines?|rows?|pp?\.|pages?)|¶) ?(?P<number>\d{1,7})(?:[-–]\d+)?"
    r"|(?P<number>\d{1,7}) ?(?P<unit>ページ|行目)"
)
_BRACKETED_CITATION = regex.compile(rf"[\[(（【](?P<name>[^\[\]()（）【】\n]{{1,200}}?)[,、] ?(?:{_PLACE})[\])）】]")
EVIDENCE_ID = regex.compile(r"(?<![A-Za-z])E\d{1,4}(?!\d)")
EVIDENCE_CITATION = regex.compile(r" ?[\[(（【](?:see )?(?:E\d{1,4}(?:[,;、–-] ?| and )?)+[\])）】]")
_MAY_CITE = regex.compile(r"[\[(（【]|\.\w")  # a bracket, or a file's suffix
_DOCUMENT_NAME = regex.compile(r"(?i)(?<![\w.-])[\w.-]{1,80}\.(?:pdf|docx?|xlsx?|csv|pptx|odt|eml|md|txt)(?![a-z])")
_PLACE_AFTER = regex.compile(rf"(?i)[,、の (（]{{1,3}}(?:on |at )?(?:{_PLACE})")
_PLACE_BEFORE = regex.compile(rf"(?i)(?:{_PLACE}) (?:of|in) (?:the )?\Z")
_REPORTING = regex.compile(
    r"(?i)\baccording to the\b|\bthe (?:memo|documents?|spreadsheet)\b(?:['’]s)?|(?:資料|メモ)[にでのは]"
)
# Matched against a clause in which the quotation is replaced by `…`.
_ATTRIBUTION = regex.compile(
    r"""(?ix) (?:\b(?:the|your|this|our)|['’]s)\ (?:\w+\ )?(?:memo|document|spreadsheet|report|contract|proposal)s?\b
        (?: (?<=according\ to\ .{1,30}) | : | .{0,30}?\b(?:sa(?:ys?|id)|puts|words)\b
          | .{0,30}?\b(?:state|read|note|warn|admit|concede|promise|confirm)(?:s|e?d)?\b )
      | (?:資料|メモ|文書|契約書|報告書|提案書|document)[にでのはも].*…と(?:[あ書記明述]|いう記|の記)"""
)
_AGE_OR_TARGET = regex.compile(r"(?i)\b(?:to|at|aged?|turn\w*) \Z")
_HORIZON = regex.compile(
    r"(?i)(?<=\b(?:over|across|after|within|in) (?:the (?:next|first) )?)\w+ (?:year|month|week)"
    r"|\w{1,2}(?:年|[かカヶ]月)間?で"
)
_DOTS = regex.compile(
    r"(?i)\d\.\d{3},\d\d?(?!\d)|\.\d{3}\.000(?!\d)|(?:[$€£]|eur) ?\d+(?:\.\d{3}){2}|(?:\.\d{3}){2} ?(?:[$€£]|eur)"
)
_COMMAS = regex.compile(r"\d,\d{3}(?!\d)")
_GROUPS = regex.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:(?:\.\d{3})+(?:,\d+)?|,\d{3})(?![.,]?\d| ?%)")
_SWAP = str.maketrans(".,", ",.")
_NEGATIVE_CELL = regex.compile(r"(?<=: |\| )([$€£¥₹]?) ?[(（]([$€£¥₹]? ?\d[\d.,]* ?[%$€£円kmM]?)[)）](?=%?(?:\Z| \|))")
_SCALES = {
    10**3: r"thousands?|['’(]000s?\b|[$€£¥]k\b|\bk[$€£¥]|\(k\)|千[円人件]",
    10**4: r"(?<!百)万[円人件]",
    10**5: r"\b(?:lakh|lac)s?\b",
    10**6: r"millions?|[$€£¥]m\b|\bm[$€£¥]|百万",
    10**7: r"\bcr(?:ores?)?\b",
    10**8: r"億",
    10**9: r"billions?|[$€£¥]bn\b",
}
_SCALE_PATTERNS = {scale: regex.compile(pattern, regex.IGNORECASE) for scale, pattern in _SCALES.items()}


@dataclass(frozen=True)
class Statement:
    """A sentence that a document could confirm or refute."""

    text: str
    content: str
    """`text` without its citations."""
    figures: tuple[Figure, ...]
    false_citation: str = ""
    """The file, place, evidence or quotation that it cites, if that does not exist."""
    premises: frozenset[Fraction] = frozenset()
    """Numbers that a calculation may use without a source: the user's own, and a span such as "over three years"."""

    def written(self, figure: Figure) -> str:
        return self.content[figure.start : figure.end]


def find_statements(
    text: str,
    sources: SourceIndex,
    *,
    given: str = "",
    heard: Sequence[str] = (),
    evidence_ids: Collection[str] = (),
    every_figure: bool = False,
) -> list[Statement]:
    """The sentences of `text` with a figure, a quotation or a citation, or that are close to a document's sentence.

    Proposals and questions are left out. So are the figures of `given`, which is what the user stated, and quotations
    of it or of the speeches in `heard`. A figure from another speech stays: repeating it does not make it true.
    With `every_figure`, so does one of `given`.
    """
    found = []
    for sentence in map(str.strip, _with_citations_attached(text, sources.language)):
        if not (sources.excerpts or may_have_figures(sentence) or _MAY_CITE.search(sentence)):
            continue
        prose = sentences.without_code(sentence)
        content = _GROUPS.sub(lambda number: _as_documents_mean(number[0], sources), _content(sentence, sources.names))
        asserted = _asserted(content)
        known = _figures_of(given)
        figures = tuple(
            f for f in find_figures(asserted) if f.notable and (every_figure or not _repeats(f, asserted, known))
        )
        false_citation = (
            _false_citation(prose, sources, given)
            or _false_evidence(prose, sources, given, evidence_ids)
            or _invented_quotation(prose, sources, (given, *heard))
        )
        if figures or false_citation or (sources.excerpts and _draws_on(sources, prose, asserted, (given, *heard))):
            spans = (figure for figure in figures if _HORIZON.match(content, figure.start))
            premises = frozenset(value for figure in (*known, *spans) for value in figure.values)
            found.append(Statement(sentence, content, figures, false_citation, premises))
    return list(dict.fromkeys(found))


def factual_clauses(statement: Statement) -> list[Statement]:
    """A long sentence's clauses that have figures, without the opinion around them. A short one is left whole."""
    if not statement.figures or sentences.estimate_tokens(statement.content) <= _MAX_WHOLE_TOKENS:
        return [statement]
    clauses = [""]
    for piece in _CLAUSE_START.split(statement.content):
        has_two = find_figures(piece) and find_figures(clauses[-1])
        # A comparison stays with the figure that it starts from.
        compares = has_two and EXCEEDS.search(piece, 0, find_figures(piece)[0].start)
        stands_alone = (has_two or not piece.startswith("and ")) and not compares
        if stands_alone and min(map(sentences.estimate_tokens, (piece, clauses[-1]))) >= _MIN_CLAUSE_TOKENS:
            clauses.append("")
        clauses[-1] += piece
    parts = []
    for clause in (_CLAUSE_EDGES.sub("", each) for each in clauses):
        if figures := tuple(each for each in find_figures(clause) if any(map(each.equals, statement.figures))):
            parts.append(replace(statement, content=clause, figures=figures))
    return parts or [statement]


def candidates(statement: Statement, sources: SourceIndex, count: int, others: Sequence[Excerpt] = ()) -> list[Excerpt]:
    """The sentences and table rows, of `sources` or `others`, that share the most with `statement`, best first."""
    own = set(terms(statement.content))
    values = {abs(value) for figure in statement.figures for value in figure.values}

    def score(excerpt: Excerpt) -> float:
        shared = own.intersection(term for term in terms(f"{excerpt.text} {excerpt.query}") if not term[0].isdigit())
        return len(shared) + _FIGURE_WEIGHT * len(values & values_in(plain_text(excerpt, sources)))

    near = list(_sentences_near(statement.content, sources, others))
    labels = {each: _row_label(each.text) for each in near}
    named = {each.source for each, label in labels.items() if label and label <= own}
    # A claim that names one row is not about another, even if that one has its figures.
    scored = [(score(each), each) for each in near if each.source not in named or labels[each] <= own]
    ranked = [excerpt for points, excerpt in sorted(scored, key=lambda pair: -pair[0]) if points]
    if ranked and ranked[0].table and not _percentages(ranked[0]):
        # A bare cell fits any unit, so week 3 would pass for the 3% that a sentence states.
        ranked.sort(key=lambda each: not any(one.equals(f) for one in _percentages(each) for f in statement.figures))
    return ranked[:count]


def missing_figures(statement: Statement, texts: Sequence[str]) -> list[Figure]:
    """The figures of `statement` that none of `texts` has, even rounded."""
    stated = [(text, figure) for text in texts for figure in figures_in(text)]
    return [
        figure
        for figure in statement.figures
        if all(
            not is_same(each, figure) or has_opposite_sign(statement.content, figure, text, each)
            for text, each in stated
        )
    ]


def plain_text(excerpt: Excerpt, sources: SourceIndex) -> str:
    """Its text with commas between thousands, and with a minus sign in place of a cell's brackets."""
    text = _NEGATIVE_CELL.sub(r"-\1\2", excerpt.text)
    return _GROUPS.sub(lambda number: number[0].translate(_SWAP), text) if excerpt.source in _dotted(sources) else text


def relevant_cells(statement: Statement, text: str) -> str:
    """A table's row without the columns of years that `statement` does not name. Other text is left whole."""
    cells, years = text.split(SEPARATOR), set(YEAR.findall(statement.content))
    headed = [set(YEAR.findall(cell.rpartition(": ")[0])) for cell in cells]
    if len(cells) < 2 or not any(years & each for each in headed):
        return text
    return SEPARATOR.join(cell for cell, each in zip(cells, headed, strict=True) if not each or years & each)


def verbatim(statement: Statement, sources: SourceIndex) -> Excerpt | None:
    """The whole sentence of a document that `statement` repeats word for word, with nothing added."""
    letters = alphanumerics(statement.content)
    near = _sentences_near(statement.content, sources)
    return next((e for e in near if alphanumerics(e.text) == letters and find_quote(statement.content, e.text)), None)


@lru_cache(maxsize=16384)
def figures_in(text: str) -> tuple[Figure, ...]:
    """The figures of a sentence or a table's row. A cell is scaled as its heading says: 700 thousand is 700,000."""
    if SEPARATOR not in text:
        return tuple(find_figures(text))
    cells = [cell.rpartition(": ") for cell in text.split(SEPARATOR)]
    title = " ".join(value for heading, _, value in cells if not heading) + " " + cells[0][2]
    figures = []
    for heading, _, value in cells:
        scale = _scale(heading) or _scale(title) or 1
        unit = (
            " points" if regex.search(r"(?i)\b(?:points|pts|pp)\b|ポイント", heading) else "%" if "%" in heading else ""
        )
        if regex.fullmatch(r"\d{4}", value) and not regex.search(r"(?i)^(?:year|年度?)$", heading):
            value = f"{int(value):,}"  # or 1950 would be skipped as a year
        for figure in find_figures(value + unit if value[-1:].isdigit() else value):
            scaled = figure.values if figure.unit in ("%", "points") else tuple(each * scale for each in figure.values)
            figures.append(replace(figure, values=scaled))
    return tuple(figures)


def values_in(text: str) -> set[Fraction]:
    """Without their signs."""
    return {abs(value) for figure in figures_in(text) for value in figure.values}


def _asserted(content: str) -> str:
    """`content` with blanks for its code and proposals, so that a figure's offsets hold."""
    asserted = content
    for code in sentences.find_code(content):
        asserted = asserted.replace(code[0], "…".ljust(len(code[0])), 1)
    clauses = _CLAUSE_LINK.split(asserted)
    if _PLAN.match(asserted) or _PROPOSAL.search(clauses[-1]):
        asserted = _ACTION.sub(lambda action: " " * len(action[0]), asserted)
    for part in filter(_PROPOSAL.search, _CLAUSE_LINK.split(asserted)):
        asserted = asserted.replace(part, " " * len(part), 1)
    return asserted


def _repeats(figure: Figure, sentence: str, given: Sequence[Figure]) -> bool:
    """Whether the user stated it. Their "16" is also "16 years" and "at 16", but not "16%" or "16 countries"."""
    units = {each.unit for each in given if each.values == figure.values}
    is_counted = figure.unit not in ("", *MEASURES) and not _AGE_OR_TARGET.search(sentence[: figure.start])
    if figure.unit in units or is_counted or figure.unit in ("%", "points", "times"):
        return figure.unit in units
    return "" in units or bool(units and figure.unit not in MEASURES)


@lru_cache(maxsize=2)
def _dotted(sources: SourceIndex) -> dict[str, set[str]]:
    """The documents that plainly group thousands with dots, each with the numbers that it writes so."""
    names = {each.source for each in sources.excerpts if _DOTS.search(each.text)}
    texts = {name: "\n".join(each.text for each in sources.excerpts if each.source == name) for name in names}
    return {
        name: {number for number in _GROUPS.findall(text) if "." in number}
        for name, text in texts.items()
        if len(_DOTS.findall(text)) > len(_COMMAS.findall(text))
    }


def _as_documents_mean(number: str, sources: SourceIndex) -> str:
    """A speech may copy 42.500 from a document in which that is 42,500."""
    is_copied = number.count(".") == 1 and any(number in numbers for numbers in _dotted(sources).values())
    return number.translate(_SWAP) if is_copied and "," not in number else number


def _percentages(excerpt: Excerpt) -> list[Figure]:
    return [figure for figure in figures_in(excerpt.text) if figure.unit == "%"]


def _row_label(text: str) -> set[str]:
    """The terms of the first cell that has a heading and is no number; empty for prose."""
    cells = text.split(SEPARATOR) if SEPARATOR in text else ()
    values = (cell.rpartition(": ")[2] for cell in cells if ": " in cell)
    return set(terms(next((value for value in values if value[:1].isalpha()), "")))


def _scale(heading: str) -> int | None:
    return next((scale for scale, pattern in _SCALE_PATTERNS.items() if pattern.search(heading)), None)


@lru_cache(maxsize=16)
def _figures_of(text: str) -> list[Figure]:
    return find_figures(text)


def _with_citations_attached(text: str, language: str) -> list[str]:
    """The sentences of `text`. A citation after a full stop belongs to the sentence before it."""
    parts: list[str] = []
    for sentence in sentences.split(text, language):
        if parts and (citation := _BRACKETED_CITATION.match(sentence) or EVIDENCE_CITATION.match(sentence)):
            parts[-1] += citation[0]
            sentence = sentence[citation.end() :].lstrip(" .。")
        parts.append(sentence)
    return parts


def _sentences_near(query: str, sources: SourceIndex, others: Sequence[Excerpt] = ()) -> Iterator[Excerpt]:
    for passage in (*others, *(sources.excerpts[at] for at in sources.rank(query)[:_SEARCHED_PASSAGES])):
        for paragraph in passage.text.split("\n\n"):
            # A line break before a capital or a marker starts a new item. Any other wraps a sentence.
            text = regex.sub(r"(?<!^#.*)\n(?![-*•\p{Lu}]|\d+[.)] )", " ", paragraph, flags=regex.MULTILINE)
            parts = [text] if SEPARATOR in text else sentences.split(text, sources.language)
            yield from (replace(passage, text=part.strip()) for part in parts if not part.startswith("#"))


def _draws_on(sources: SourceIndex, sentence: str, asserted: str, heard: Sequence[str]) -> bool:
    """Whether a sentence with no figure attributes something to the documents, or nearly repeats them."""
    if not (own := set(terms(asserted))):
        return False
    cites = any(pattern.search(sentence) for pattern in (_BRACKETED_CITATION, EVIDENCE_CITATION, _DOCUMENT_NAME))
    if cites or _REPORTING.search(asserted):
        return True
    if any(not any(find_quote(quote, text) for text in heard) for quote in _quotations(asserted)):
        return True
    needed = max(_MIN_SHARED_TERMS, _MIN_SHARED_PART * len(own))
    near = _sentences_near(asserted, sources)
    return not own <= set(terms(heard[0])) and any(len(own.intersection(terms(e.text))) >= needed for e in near)


def _quotations(sentence: str) -> Iterator[str]:
    for start, end in sentences.quotations(sentence):
        quote = sentence[start + 1 : end - 1].strip()
        unspaced = len(regex.findall(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]", quote))
        if len(quote.split()) >= _MIN_QUOTE_WORDS or unspaced >= _MIN_QUOTE_CHARACTERS:
            yield quote


def _content(sentence: str, names: Sequence[str]) -> str:
    """`sentence` without its citations, since a document's name may contain numbers. Inline code stays as it is."""
    if code := next(iter(sentences.find_code(sentence)), None):
        before, after = _content(sentence[: code.start()] + "\0", names)[:-1], _content(sentence[code.end() :], names)
        return before + (code[0] if code["inline"] else "…") + after
    sentence = EVIDENCE_CITATION.sub("", _BRACKETED_CITATION.sub("", sentence))
    for name in sorted(names, key=len, reverse=True):
        if "." in name:
            sentence = sentence.replace(f"[{name}]", "").replace(name, "the document")
    return regex.sub(r" +(?=[.,。、]|\Z)", "", sentence)


def _false_evidence(sentence: str, sources: SourceIndex, given: str, ids: Collection[str]) -> str:
    """The first id that `sentence` cites and no evidence has. "(E10)" may also be a name from the user's own texts."""
    cited = (id for citation in EVIDENCE_CITATION.findall(sentence) for id in EVIDENCE_ID.findall(citation))
    texts = (given, *(excerpt.text for excerpt in sources.excerpts))
    return next((id for id in cited if id not in ids and not any(id in EVIDENCE_ID.findall(t) for t in texts)), "")


def _invented_quotation(sentence: str, sources: SourceIndex, heard: Sequence[str]) -> str:
    """The first quotation that is attributed to the documents, though neither they nor `heard` have its words."""
    for quote in _quotations(sentence) if sources.excerpts else ():
        clause = next(each for each in _CLAUSE_LINK.split(sentence.replace(quote, "\0")) if "\0" in each)
        clause = regex.sub(
            r".\0.", "…", _DOCUMENT_NAME.sub("the document", _BRACKETED_CITATION.sub("the document:", clause))
        )
        if not _ATTRIBUTION.search(clause) or NEGATION.search(clause) or _PROPOSAL.search(clause):
            continue
        near = [sources.excerpts[at].text for at in sources.rank(quote)[:_SEARCHED_PASSAGES]]
        if detect(quote) != detect(" ".join(near) or sources.excerpts[0].text):
            continue  # it may be a translation
        # Words in another order, or with some left out, are a loose quotation, which the reader judges.
        for part in regex.split(r"…|\.{3}|\[.*?\]", quote):
            if not (sources.locate(part) or any(set(terms(part)) <= set(terms(text)) for text in (*near, *heard))):
                return f"“{quote}”"
    return ""


def _false_citation(sentence: str, sources: SourceIndex, given: str) -> str:
    """The first file that `sentence` names and nobody gave, or the first place that is beyond a document's end."""
    for match in _BRACKETED_CITATION.finditer(sentence):
        name = _document(match["name"].partition(", sheet")[0], sources)
        if not (name and _has_place(sources, name, match)):
            return str(match[0][1:-1])
    sentence = _BRACKETED_CITATION.sub("", sentence)
    for match in _DOCUMENT_NAME.finditer(sentence):
        written = sentence[: match.end()].casefold()  # a name may have spaces, and Japanese has none before it
        name = next((name for name in sources.names if written.endswith(name.casefold().rpartition("/")[2])), None)
        place = _PLACE_AFTER.match(sentence, match.end()) or _PLACE_BEFORE.search(sentence[: match.start()])
        if name is None:
            if not any(match[0] in text for text in (given, *(excerpt.text for excerpt in sources.excerpts))):
                return str(match[0])
        elif place and not _has_place(sources, name, place):
            return f"{name}, {place['unit']} {place['number']}"
    return ""


def _document(written: str, sources: SourceIndex) -> str | None:
    """The document that is cited as `written`, which may leave out its folder or its suffix."""
    cited = regex.sub(r"(?i)^(?:see|source:|the|出典[:：]) ?", "", written.strip()).casefold()
    for name in sources.names:
        short = name.casefold().rpartition("/")[2]
        if cited in (name.casefold(), short, short.rpartition(".")[0]) or cited.endswith(f" {name.casefold()}"):
            return name
    return None


def _has_place(sources: SourceIndex, name: str, cited: regex.Match[str]) -> bool:
    places = [excerpt.place for excerpt in sources.excerpts if excerpt.source == name]
    last = max(
        (int(number) for place in places for number in regex.findall(r"\d+(?=(?:, transcribed)?\Z)", place)), default=1
    )
    if cited["unit"].lower().startswith(("p", "ペ")) and not places[0].startswith("p."):
        # Such a document has no pages of its own. A printed page holds a few passages at the least.
        last = 1 + len(places) // 3
    return int(cited["number"]) <= last
