"""Find the wordings that give one figure opposite meanings, such as "from 7" and "to 7", or profit and loss.

A small model often overlooks them. A conflict only keeps a claim from being supported: it proves nothing.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from debate.claims.arithmetic import is_same
from debate.claims.numbers import Figure, find_figures

_Kinds = dict[str, regex.Pattern[str]]


def _kinds(**patterns: str) -> _Kinds:
    return {name: regex.compile(pattern, regex.IGNORECASE) for name, pattern in patterns.items()}


# The patterns are matched against the figure's clause, in which the figure itself is replaced by `@`.
_ABOUT = r"(?:(?:about|around|roughly|nearly|just|only|an?)\s)?"
_TREND = _kinds(
    up=r"\b(?:r[io]s(?:e[ns]?|ing)|rais(?:e[ds]?|ing)|increas\w+|gr[eo]w\w*|up(?! to\b)|higher|jump\w*|climb\w*)\b"
    r"|増|上昇|向上|上[がげ]|伸び",
    down=r"\b(?:f[ae]ll(?:s|en|ing)?|drop\w*|decreas\w+|declin\w+|reduc\w+|cut(?:s|ting)?|down|lower\w*|shr[aiu]nk)\b"
    r"|減|低下|下落|下[がげ]",
)
_RESULT = _kinds(
    gain=r"\b(?:profit(?:s|able)?|surplus|gain\w*|earn\w*|positive|plus|sav(?:e[ds]?|ings?))\b|黒字|利益|節約|プラス",
    loss=r"\b(?:los(?:e|es|t|s|ses|ing)|deficit|shortfall|negative|minus|in the red)\b|赤字|損失|マイナス",
)
_PERIODS = _kinds(
    year=r"(?:\b(?:per|an?|each|every) |/)year\b|\byearly|\bannual|年[間額]|毎年",
    month=r"(?:\b(?:per|an?|each|every) |/)month\b|\bmonthly|月[間額]|毎月",
    week=r"(?:\b(?:per|an?|each|every) |/)week\b|\bweekly|毎週",
    day=r"(?:\b(?:per|an?|each|every) |/)day\b|\bdaily|毎日|日(?:あたり|当たり)",
)
_LEVEL = regex.compile(rf"(?i)\b(?:from|to|at) {_ABOUT}@|@(?:から|に|へ|まで)")
_OPPOSITES = (
    _TREND,
    _kinds(start=rf"\bfrom {_ABOUT}@|@から", end=rf"(?<!\bup )\bto {_ABOUT}@|@(?:に|へ|まで)(?=[上下増減低伸な改悪])"),
    _kinds(
        most=r"\b(?:at most|up to|no more than|(?<!no )(?:less|fewer) than|under|maximum(?: of)?) @"
        r"|最大|最高|多くても|@(?:以下|未満|以内)",
        least=r"\b(?:at least|no (?:less|fewer) than|(?<!no )more than|over|minimum(?: of)?) @"
        r"|最低|少なくとも|@(?:以上|超)",
    ),
    _RESULT,
    _kinds(
        saving=rf"\bsav(?:e[ds]?|ings?) (?:of |us )?{_ABOUT}@|@ (?:in )?savings?\b|@の節約|節約額[はが]?月?@",
        cost=rf"\bcosts? (?:of |us )?{_ABOUT}@|@かか|@の費用|費用[はが]月?@(?!減|安)",
    ),
    _kinds(
        support=r"\b(?:support(?:s|ed)|favou?r\w*|back(?:s|ed)|approved?|agreed?|accept\w*)\b|@.* support\b|賛成|支持",
        oppose=r"\b(?:oppos\w+|against|reject\w*|object(?:s|ed)?|disagreed?)\b|反対",
    ),
    _PERIODS,
)
EXCEEDS = regex.compile(r"(?i)\b(?:outweigh|exceed|surpass)\w*|\b(?:greater|larger|higher) than\b")
NEGATION = regex.compile(r"(?i)\b(?:not|never|cannot)\b(?! only| just)|n['’]t\b|(?<!少)ない|なかった|ません")
_CLAUSE_END = regex.compile(r"(?i)[;、；|]|,(?!\d)|\b(?:and|but|while|whereas)\b")
YEAR = regex.compile(r"(?<![\d$€£¥.,])(?:19|20)\d\d(?![\d%]|[.,]\d)")


def has_conflict(claim: str, evidence: str) -> bool:
    """Whether `evidence` has a figure of `claim`, but each time with another meaning."""
    stated = list(_clauses(evidence))
    for figure, clause in _clauses(claim):
        same = [other for each, other in stated if is_same(each, figure)]
        if same and all(_differ(clause, other) for other in same):
            return True
    return False


def has_false_comparison(claim: str) -> bool:
    """Whether it says that one figure exceeds a larger one of the same unit and period."""
    if len(_matching(_PERIODS, claim)) > 1 or NEGATION.search(claim):
        return False
    return any(
        one.unit == other.unit and one.values < other.values and EXCEEDS.search(claim, one.end, other.start)
        for one, other in pairwise(find_figures(claim))
    )


def has_opposite_trend(claim: str, evidence: str) -> bool:
    """For a computed change, whose figure is not in `evidence`."""
    return _exclude(_matching(_TREND, claim), _matching(_TREND, evidence))


def has_opposite_sign(claim: str, figure: Figure, evidence: str, stated: Figure) -> bool:
    """Whether one of the two is written as negative, and the other is a gain. A loss of 4% does state -4%."""
    if figure.values[0] < 0 < stated.values[0]:
        return not any(pattern.search(evidence) for pattern in (_RESULT["loss"], _TREND["down"]))
    clause = _clause(claim, figure)
    words = {*_matching(_RESULT, clause), *(_matching(_TREND, clause) if is_change(claim, figure) else ())}
    is_gain = bool(words) and words <= {"gain", "up"} and not NEGATION.search(clause)
    return stated.values[0] < 0 < figure.values[0] and (is_gain or "+@" in clause or "＋@" in clause)


def is_change(sentence: str, figure: Figure) -> bool:
    """Whether `figure` is the size of a rise or fall, and not the level before or after it."""
    clause = _clause(sentence, figure)
    return bool(_matching(_TREND, clause)) and not _LEVEL.search(clause)


def _clauses(sentence: str) -> Iterator[tuple[Figure, str]]:
    return ((figure, _clause(sentence, figure)) for figure in find_figures(sentence))


def _clause(sentence: str, figure: Figure) -> str:
    sentence = sentence.replace("@", " ")
    return f"{_CLAUSE_END.split(sentence[: figure.start])[-1]}@{_CLAUSE_END.split(sentence[figure.end :])[0]}"


def _differ(one: str, other: str) -> bool:
    return (
        bool(NEGATION.search(one)) != bool(NEGATION.search(other))
        or _exclude(YEAR.findall(one), YEAR.findall(other))
        or any(_exclude(_matching(kinds, one), _matching(kinds, other)) for kinds in _OPPOSITES)
    )


def _matching(kinds: _Kinds, text: str) -> list[str]:
    return [name for name, pattern in kinds.items() if pattern.search(text)]


def _exclude(ones: Sequence[str], others: Sequence[str]) -> bool:
    return bool(ones and others) and set(ones).isdisjoint(others)
