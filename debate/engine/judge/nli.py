"""The offline judge: a natural language inference (NLI) classifier finds the side that a text takes."""

import hashlib
import math
import re
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean

from pydantic import TypeAdapter

from debate.models.local.classifier import Entail, NliModel
from debate.records import Judgment, Record
from debate.text import language as languages
from debate.text import sentences
from debate.text.sentences import estimate_tokens

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
"""The fitted scales and measured accuracy of known models, written by `benchmarks/nli_calibrate.py`."""
RECOMMENDED = {
    "en": "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "ja": "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
}
"""The best measured model for each language. The Japanese one is multilingual."""

_PREAMBLE = re.compile(r"^(?:(?:be it )?resolved|motion|this house believes|thbt)\b(?:[:,]| that\b|(?<=thbt))\s*", re.I)
_HOUSE = re.compile(r"^(?:this house (?:would|should)|thw)\b", re.I)
_QUESTION = re.compile(r"(?:should|must|can|could|will|would|is|are|was|were|do|does|did|has) (?!not )", re.I)
_JAPANESE_QUESTIONS = (
    (re.compile(r"べき(?:なの|だろう|でしょう|です)?か(?:どうか|否か)?$"), "べきである"),
    (re.compile(r"(?:の是非|は是か非か)$"), "に賛成である"),
    (re.compile(r"(?:なの|だろう|でしょう|の)?か(?:どうか|否か)?$"), ""),
)
_SHOULD_ENDINGS = ("べきである。", "べきだ。", "べきです。", "べき。")
_YES = "? Yes."
PASSAGE_TOKENS = 200
SURE_CONFIDENCE = 0.8
"""Below this, a second judge is asked if one is named."""
# A side's name would give the answer away without reading the argument, so both get the same mask.
_SIDE = re.compile(r"\b(?:[Tt]he )?(?:PRO|CON)\b|\b(?:[Tt]he )?(?:Pro|Con)\b(?!-)")
_OPPONENT = re.compile(
    r"\b(?:opponents?|opposition|(?:other|opposing) side|critics|proponents|skeptics|sceptics"
    r"|they (?:say|claim|argue|insist|assert|suggest)|some (?:say|claim|argue|may argue|might argue))\b"
    r"|相手側|相手方|反対派|賛成派",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"[*`#]+|\[[A-Z]\d[\w.,; ]{0,40}\]")
_REPORTED_WEIGHT = 0.25
"""Sentences that name the opponent mostly restate the other side, but may also concede to it."""
_UNDECIDED = "The author does not take a side."
_HEDGE = re.compile(
    r"\b(?:both|n?either|other hand|depends?|balanced?|mixed|neutral|undecided|pros and cons|middle ground)\b", re.I
)
_TERM = re.compile(r"(?=([ァ-ヶー一-鿿]{2}))|\b([^\W\dぁ-鿿]{4})")
_COMMON_TERMS = {"shou", "woul", "coul", "must", "will", "have", "that", "this", "than", "with", "from", "more", "ther"}
_METHOD_VERSION = 1
"""Increase this whenever the same model and calibration could give another judgment, to expire cached ones."""


@dataclass(frozen=True)
class Premise:
    """Neighbouring sentences. `reported` ones name the opponent, and so often state the opposite view."""

    text: str
    reported: bool = False


@dataclass(frozen=True)
class Entailment:
    """What the model found in one text."""

    lean: float
    """Log-odds of entailment against contradiction, averaged over the passages."""
    length: float
    """The logarithm of the length in hundreds of tokens."""
    sideless: bool = False
    """Whether the text is off topic, or ends undecided."""


class Scale(Record):
    """Turns evidence into the log-odds of `for`. The defaults serve a model that was never measured."""

    slope: float = 0.5
    bias: float = 0.0
    length: float = 0.0
    """A short argument seldom entails a whole motion, so short texts lean against it more than long ones do."""
    band: float = 0.05
    """Log-odds nearer to zero than this are neutral."""

    def score(self, evidence: Entailment) -> float:
        return self.slope * evidence.lean + self.length * evidence.length + self.bias


class NliCalibration(Record):
    """The measurements of one model."""

    scales: dict[str, Scale]
    """By language."""
    accuracy: dict[str, tuple[float, int]]
    """By data set: accuracy on held-out topics, and rows."""


class Classifier:
    """`spec` is what follows `nli:`, a hub repository or a folder. The model is loaded on first use."""

    def __init__(self, spec: str, *, threads: int | None = None) -> None:
        self._spec = spec
        self._threads = threads
        calibration = _calibrations().get(spec.casefold())
        self._scales = calibration.scales if calibration else {}
        self._lock = threading.Lock()
        self._model: NliModel | None = None
        self.version = f"{_METHOD_VERSION}-{hashlib.sha256(repr(self._scales).encode()).hexdigest()[:8]}"

    def load(self) -> NliModel:
        """Fetch and load the model, once. Blocks; raises `InputError` if it cannot be used."""
        with self._lock:
            if self._model is None:
                # Rounding to 8 bits ruins some models, so only those that were measured that way are quantised.
                self._model = NliModel(self._spec, threads=self._threads, quantise=bool(self._scales))
            return self._model

    def read(self, motion: str, text: str, language: str) -> Judgment:
        """The side that `text` takes on `motion`, a proposition or a yes/no question. Blocking and thread-safe."""
        model = self.load()
        code = languages.code_of(language) or language
        # The text may not be in the debate's language, and a model answers even for languages it does not know.
        written = languages.detect(text) if languages.is_foreign(text, code) else code
        if model.languages is not None and (unsupported := {code, written} - model.languages):
            note = f"nli:{self._spec} cannot read {languages.name(min(unsupported))}. Use nli:{RECOMMENDED['ja']}."
            return Judgment(position="unknown", note=note)
        with self._lock:
            evidence = collect_evidence(model, motion, text, written, two_way=model.two_way)
        if evidence is None:
            return Judgment(position="unknown", note="The text or the motion has no words.")
        return decide(evidence, self._scales.get(written, Scale()))


def measured_accuracy(spec: str) -> dict[str, tuple[float, int]]:
    """Accuracy on held-out topics and the number of rows, by data set. Empty where the model is unmeasured."""
    calibration = _calibrations().get(spec.casefold())
    return dict(calibration.accuracy) if calibration else {}


def collect_evidence(
    entail: Entail, motion: str, text: str, language: str, *, two_way: bool = False
) -> Entailment | None:
    """None if the text or the motion has no words. A `two_way` model has no contradiction label."""
    parts = split_premises(text, language)
    if not parts or not any(map(str.isalnum, motion)):
        return None
    claim = to_claim(motion)
    odds = [entail(part.text, claim) for part in parts]
    if denial := to_denial(claim, always=two_way):
        # What entails the denial contradicts the claim.
        denied = [entail(part.text, denial) for part in parts]
        if two_way:
            odds = [(yes, no) for (yes, _), (no, _) in zip(odds, denied, strict=True)]
        else:
            odds = [((a + d) / 2, (b + c) / 2) for (a, b), (c, d) in zip(odds, denied, strict=True)]
    sizes = [estimate_tokens(part.text) for part in parts]
    weights = [size * (_REPORTED_WEIGHT if part.reported else 1) for part, size in zip(parts, sizes, strict=True)]
    # Low entailment or no shared term alone is common in real arguments, and both occur in single sentences.
    off_topic = max(map(max, odds)) < 0 and not _terms(claim) & _terms(text) and _has_several_sentences(text, language)
    return Entailment(
        lean=fmean([yes - no for yes, no in odds], weights),
        length=math.log(sum(sizes) / 100),
        sideless=off_topic or _ends_undecided(entail, parts),
    )


def decide(evidence: Entailment, scale: Scale) -> Judgment:
    """A side's confidence is its probability against the other side. Nothing measures neutrality, which gets 0.5."""
    score = scale.score(evidence)
    if evidence.sideless or abs(score) <= scale.band:
        return Judgment(position="neutral", confidence=0.5)
    return Judgment(position="for" if score > 0 else "against", confidence=1 / (1 + math.exp(-abs(score))))


def to_claim(motion: str) -> str:
    """Restate `motion` as a plain claim, as in NLI training data. For a yes/no question, that is the answer yes."""
    text = _HOUSE.sub("We should", _PREAMBLE.sub("", " ".join(motion.split())))
    bare = text.rstrip(".。?？!！ ")
    if re.search("[ぁ-ん]", bare):
        for ending, statement in _JAPANESE_QUESTIONS:
            bare = ending.sub(statement, bare)
        return f"{bare}。"
    # Models score a bare question almost at random, but a question with its answer as well as a statement.
    return bare + (_YES if text.endswith(("?", "？")) or _QUESTION.match(bare) else ".")


def to_denial(claim: str, *, always: bool = False) -> str | None:
    """The opposite of `claim`, where it is worth a second pass: a Japanese 「べき」, or any claim if `always`."""
    if claim.endswith(_SHOULD_ENDINGS):
        return f"{claim.rpartition('べき')[0]}べきではない。"
    if not always:
        return None
    if claim.endswith(_YES):
        return f"{claim.removesuffix(_YES)}? No."
    if claim.endswith("。"):
        return f"{claim[:-1]}というのは誤りである。"
    return f"It is not true that {claim[:1].lower()}{claim[1:]}"


def split_premises(text: str, language: str) -> list[Premise]:
    """The whole of `text` as passages: the speaker's own in order, then the reported ones."""
    text = _SIDE.sub("the opponent", _MARKUP.sub("", text))
    parts = [" ".join(part.split()) for part in sentences.split(text, language) if any(map(str.isalpha, part))]
    own = [part for part in parts if not _OPPONENT.search(part)]
    reported = [part for part in parts if _OPPONENT.search(part)]
    return [*map(Premise, _pack(own)), *(Premise(text, reported=True) for text in _pack(reported))]


def _pack(parts: list[str]) -> list[str]:
    """Join sentences into as few passages as fit, of about equal size so that the last is not tiny."""
    pieces = [piece for part in parts for piece in _split_long(part)]
    total = sum(map(estimate_tokens, pieces))
    packed: list[list[str]] = [[] for _ in range(math.ceil(total / PASSAGE_TOKENS))]
    passed = 0
    for piece in pieces:
        size = estimate_tokens(piece)
        packed[int((passed + size / 2) / total * len(packed))].append(piece)
        passed += size
    return [" ".join(group) for group in packed if group]


def _split_long(part: str) -> list[str]:
    """Text with no full stops must be cut too, or the model would drop its end."""
    if estimate_tokens(part) <= PASSAGE_TOKENS:
        return [part]
    middle = len(part) // 2
    at = max(part.rfind(" ", middle // 2, middle), 0) or middle
    return [*_split_long(part[:at]), *_split_long(part[at:].lstrip())]


def _ends_undecided(entail: Entail, parts: list[Premise]) -> bool:
    """A balanced text contradicts the motion just as an opposed one does, so it needs a separate hypothesis."""
    ending = next((part for part in reversed(parts) if not part.reported), parts[-1]).text
    if not _HEDGE.search(ending):  # most texts need no second pass
        return False
    yes, no = entail(ending, _UNDECIDED)
    return yes > max(no, 0)


def _terms(text: str) -> set[str]:
    """The first four letters of each word, and each pair of kanji or katakana."""
    return {pair or stem for pair, stem in _TERM.findall(text.casefold())} - _COMMON_TERMS


def _has_several_sentences(text: str, language: str) -> bool:
    return len(sentences.split(text, language)) > 1


@cache
def _calibrations() -> dict[str, NliCalibration]:
    known = TypeAdapter(dict[str, NliCalibration]).validate_json(CALIBRATION_FILE.read_bytes())
    return {spec.casefold(): calibration for spec, calibration in known.items()}
