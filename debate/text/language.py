"""Detect a text's language, and convert between language codes and names."""

from functools import cache, lru_cache
from typing import Any

import regex

# Code: English name, another name, then the scripts unless it is Latin alone.
_LANGUAGES: dict[str, tuple[str, ...]] = {
    "en": ("English", "英語"),
    "ja": ("Japanese", "日本語", "Han", "Hiragana", "Katakana"),
    "zh": ("Chinese", "中文", "Han"),
    "ko": ("Korean", "한국어", "Hangul"),
    "ru": ("Russian", "русский", "Cyrillic"),
    "uk": ("Ukrainian", "українська", "Cyrillic"),
    "bg": ("Bulgarian", "български", "Cyrillic"),
    "sr": ("Serbian", "српски", "Cyrillic", "Latin"),
    "ar": ("Arabic", "العربية", "Arabic"),
    "fa": ("Persian", "فارسی", "Arabic"),
    "ur": ("Urdu", "اردو", "Arabic"),
    "he": ("Hebrew", "עברית", "Hebrew"),
    "el": ("Greek", "ελληνικά", "Greek"),
    "hi": ("Hindi", "हिन्दी", "Devanagari"),
    "mr": ("Marathi", "मराठी", "Devanagari"),
    "bn": ("Bengali", "বাংলা", "Bengali"),
    "ta": ("Tamil", "தமிழ்", "Tamil"),
    "te": ("Telugu", "తెలుగు", "Telugu"),
    "th": ("Thai", "ไทย", "Thai"),
    "hy": ("Armenian", "հայերեն", "Armenian"),
    "ka": ("Georgian", "ქართული", "Georgian"),
    "af": ("Afrikaans", "Afrikaans"),
    "ca": ("Catalan", "català"),
    "cs": ("Czech", "čeština"),
    "da": ("Danish", "dansk"),
    "de": ("German", "Deutsch"),
    "es": ("Spanish", "español"),
    "et": ("Estonian", "eesti"),
    "fi": ("Finnish", "suomi"),
    "fr": ("French", "français"),
    "hr": ("Croatian", "hrvatski"),
    "hu": ("Hungarian", "magyar"),
    "id": ("Indonesian", "Bahasa Indonesia"),
    "it": ("Italian", "italiano"),
    "lt": ("Lithuanian", "lietuvių"),
    "lv": ("Latvian", "latviešu"),
    "ms": ("Malay", "Bahasa Melayu"),
    "nl": ("Dutch", "Nederlands"),
    "no": ("Norwegian", "norsk"),
    "pl": ("Polish", "polski"),
    "pt": ("Portuguese", "português"),
    "ro": ("Romanian", "română"),
    "sk": ("Slovak", "slovenčina"),
    "sl": ("Slovenian", "slovenščina"),
    "sv": ("Swedish", "svenska"),
    "sw": ("Swahili", "Kiswahili"),
    "tl": ("Tagalog", "Filipino"),
    "tr": ("Turkish", "Türkçe"),
    "vi": ("Vietnamese", "Tiếng Việt"),
}
_CODES = {spelling.casefold(): code for code, entry in _LANGUAGES.items() for spelling in (code, *entry[:2])}
_CODES |= {"jp": "ja", "nb": "no"}

# Simplified forms and particles that Japanese never uses. Forms that both use (国, 学, 会) are left out.
_SIMPLIFIED = regex.compile(
    "[这们吗呢应该为说对关发电车东动业产经济问题实现过还进远个么从让给认论议设计语读书买卖习开门间时长马鱼鸟龙"
    "爱办报边变标导儿费汉华环级节结举乐类两领妇气权确热杀师术孙网务线选药义银优员运战质种专转资总组废险软强]"
)
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_LATIN_WORD = regex.compile(r"\p{Latin}+")
# The identifier takes a second to load, which a text with one of these words does not need.
_ENGLISH = regex.compile(r"(?i)\b(?:the|should|would|must|and|with|this|that|than|you|it|does|what|which|from|not)\b")
_MIN_PROBABILITY = 0.6  # English topics of two or three words reach 0.3 for other languages
_MIN_WORDS = 3


def detect(text: str) -> str:
    """The language of `text` from its script or, for Latin letters, its spelling. "en" if that is unclear."""
    if text.isascii():
        return _latin_language(text)
    # Words are weighed against letters, so that 「GitHub Copilot導入」 is Japanese and an English sentence that
    # names 寿司 is not. Capitalised words are mostly names, which every language borrows.
    latin = sum(1.0 if word.islower() else 0.3 for word in _LATIN_WORD.findall(text))
    best = max(_LANGUAGES, key=lambda code: 0 if "Latin" in _scripts(code) else _count_letters(text, code))
    if "Latin" in _scripts(best) or _count_letters(text, best) <= latin:
        return _latin_language(text)
    if best == "ja" and not _KANA.search(text) and _SIMPLIFIED.search(text):
        return "zh"
    if best == "ru" and regex.search("[іїєґ]", text):
        return "uk"
    return best


def is_foreign(text: str, code: str) -> bool:
    """Whether `text` is in another script than the language `code`, or is in English by mistake."""
    known = code_of(code)
    if (
        known
        and known != "en"
        and _scripts(known) == ("Latin",)
        and len({word.lower() for word in _ENGLISH.findall(text)}) > 2
        and _identifier().classify(text)[0] == "en"
    ):
        return True
    if known is None or (text.isascii() and "Latin" in _scripts(known)):
        return False
    own = _count_letters(text, known)
    if "Latin" in _scripts(known):
        return len(regex.findall(r"\p{L}", text)) > 2 * own
    if known in ("ja", "zh") and own >= 12:
        kana = len(_KANA.findall(text)) / own
        if kana > 0.2 if known == "zh" else kana == 0 and _SIMPLIFIED.search(text):
            return True
    words = _LATIN_WORD.findall(text)
    other = len(regex.findall(r"\p{L}", text)) - own - sum(map(len, words))
    # Product names are capitalised; only lower-case words indicate English prose.
    return other + sum(word.islower() for word in words) > own


def name(code: str) -> str:
    """The English name of a language; an unknown code is returned unchanged."""
    known = code_of(code)
    return _LANGUAGES[known][0] if known else code


@lru_cache(maxsize=64)
def code_of(text: str) -> str | None:
    """The ISO 639-1 code for a code, a locale or a name: "fr", "French", "ja-JP", "日本語"."""
    spelling = text.strip().casefold()
    locale = regex.fullmatch(r"([a-z]{2})(?:[-_.][\w.-]+)?", spelling)
    return _CODES.get(locale[1] if locale else spelling)


def _latin_language(text: str) -> str:
    if len(_LATIN_WORD.findall(text)) < _MIN_WORDS or _ENGLISH.search(text):
        return "en"
    code, probability = _identifier().classify(text)
    return str(code) if probability >= _MIN_PROBABILITY else "en"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if code in _LANGUAGES and "Latin" in _scripts(code)])
    return identifier


def _scripts(code: str) -> tuple[str, ...]:
    return _LANGUAGES[code][2:] or ("Latin",)


def _count_letters(text: str, code: str) -> int:
    return len(regex.findall("[" + "".join(rf"\p{{{script}}}" for script in _scripts(code)) + "]", text))
