"""Remove keys, tokens and passwords from text and from addresses.

Every repetition in these patterns is bounded, or cannot start again inside its own match, so the time is linear.
"""

import json
import os
import re
from collections.abc import Iterator

MARK = "[secret removed]"

# A token may follow an escaped line break in JSON, or Japanese text with no space.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"
_VENDOR_TOKENS = (
    r"(?:sk|xai|pplx|nvapi|gl(?:pat|dt|rt|ptt)|xox[abeprs]|xapp|GOCSPX|pypi|xkeysib)-[\w-]{16,}",
    r"(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|hf|gsk|r8|npm|dckr_pat|shp(?:at|ca|ss))_[\w-]{16,}",
    r"(?:do[opr]_v1|lin_api|ntn|sbp|sb_secret|glsa|lsv2_(?:pt|sk))_[\w-]{24,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",  # AWS
    r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|1//0[\w-]{30,}",  # Google
    r"SG\.[\w-]{16,}\.[\w-]{16,}|hv[sb]\.[\w-]{24,}|dapi[0-9a-f]{32}|ATATT3[\w=-]{30,}|AGE-SECRET-KEY-1\w{50,}",
    r"(?:bot)?\d{8,10}:AA[\w-]{33}",  # Telegram
    r"eyJ[\w-]{8,}+\.[\w-]*+\.[\w.-]*[\w-]",  # JSON Web Token
    r"LS0tLS1CRUdJTi[\w+/=]{40,}",  # PEM in Base64, as in Kubernetes' files
    r"(?:MII\w{3}IBA(?:DAN|AKC)|b3BlbnNzaC1rZXk)[\w+/=]*+(?:\s{1,9}[\w+/=]{40,}+)*",  # a private key with no BEGIN line
)
_VENDOR_TOKEN = re.compile(rf"{_START}(?:{'|'.join(_VENDOR_TOKENS)})", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"""
    [-–—]{1,5}\ ?BEGIN\ (?:[A-Z0-9]{1,12}\ ){0,3}(?:PRIVATE\ KEY|Static\ key\ V1)(?:\ BLOCK)?\ ?[-–—]{0,5}
    (?: (?P<whole> (?:(?!BEGIN\ ).){0,20000}? ) END\ [A-Za-z0-9\ ]{0,40}?(?:KEY|V1)(?:\ BLOCK)?\ ?[-–—]{0,5}
      | (?P<cut> (?: (?:\\[nr]|[\s"'>\#,]){0,40}+ (?:[A-Za-z0-9+/=]{16,}+|[A-Z][\w-]{3,12}:\ [^\n\\]{1,80}) )+ ) )
    """,
    re.VERBOSE | re.DOTALL,
)
# What surrounds these shows that the group `value` is a secret, unless it is a placeholder.
_IN_CONTEXT = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?s)(?P<value>PuTTY-User-Key-File-\d: (?:(?!PuTTY-User).){0,9000}?Private-Lines: \d+"
        r"(?:\s+[\w+/=]{16,}+)*(?:(?:(?!PuTTY-User).){0,9000}?Private-MAC: \w+)?)",
        r"://[^\s:/?#\"'<>]{0,200}+:(?!\d{1,5}[/?#,\"'])(?P<value>(?:(?!://)[^\s\"'<>]){1,300})@(?=[\w\[$<{])",
        r"(?i)https?://(?P<value>[\w-]{20,300})@",
        r"(?:hooks\.slack\.com/(?:services|workflows)|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{20,})",
        r"(?i)[?&](?:key|sig|signature|x-(?:amz|goog)-signature)=(?P<value>[\w%+/=-]{20,})",
        r"(?i)authorization[\"'\]]{0,2} ?[:=,] ?[\"']?(?:basic|bearer|token) "
        r"(?P<value>(?-i:(?![a-z]+\b|[A-Z_]+\b))[\w.~+/=-]{6,})",
        r"Bearer (?P<value>(?=[\w.~+/-]{0,40}\d)[\w.~+/=-]{16,})",
        r'"(?:d|p|q|dp|dq|qi|k)": ?"(?P<value>(?![0-9a-f]+")[\w-]{40,})"',  # JSON Web Key
        r"(?i)<(?:\w{0,30}password|api_?key|\w{0,30}secret|\w{1,30}token)>(?P<value>[^\s<]{4,300})</",
        r"\bmachine \S{1,200}\s{1,20}login \S{1,200}\s{1,20}password (?P<value>\S+)",  # .netrc
        r"(?i:identified by|(?:with|encrypted) password) '(?P<value>[^'\n]{1,200})'",  # SQL
        r"\bcurl [^\n]{0,200}?(?:-u|--user) [\"']?[^\s:]{1,100}:(?P<value>[^\s\"']+)",
    )
)

# Any value of the first names is a secret. The second are also ordinary words, so their value must look random.
_SECRET_NAMES = r"""
    pass(?:word|wd|phrase) | (?<=_)pass | (?<![a-z])pwd? | パスワード | パスフレーズ | 暗証番号 | API[ ]?キー
  | (?:api|access|secret|private|account|signing|encryption|master|subscription)[ _-]?key(?:_base|_id)?
  | (?:access|refresh|auth|api|bot|bearer|session)[_-]?token | (?:[_-]|client|app)secret
"""
_ORDINARY_NAMES = r"""
    token | secret | credentials? | (?<![a-z])(?:auth|pass) | (?-i:(?<!PUBLIC)(?<!CACHE)_KEY)
  | トークン | シークレット | 秘密鍵 | アクセスキー
"""
_NAME = rf"(?:(?P<certain>{_SECRET_NAMES})|{_ORDINARY_NAMES})"
_ENDS_IN_NAME = re.compile(rf"{_NAME}[:：]?\Z", re.VERBOSE | re.IGNORECASE)
_SECRET_NAME = re.compile(_SECRET_NAMES, re.VERBOSE | re.IGNORECASE)
_QUALIFIER = r"(?:[ ]\([\w ]{1,30}\)|[ ]?（[\w ]{1,30}）)"  # as in "Password (staging)"
_ON_NEXT_LINE = re.compile(
    rf"(?:{_SECRET_NAMES}) {_QUALIFIER}? [:：] [ \t\r]{{0,9}}\n\s{{0,40}}+"
    r"(?P<value>[!-~]{8,300}+) (?<!:) [ \t\r]*+$",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_ASSIGNMENT = re.compile(
    rf"""
    {_NAME} {_QUALIFIER}? (?:\\?["'`]\]?|\*\*)? (?::\ ?(?:str|string)(?=\ ?=))?
    (?: ,?\s{{1,40}}+"?value"?:  # a list of names and values, as in Kubernetes' files
      | [ \t]{{0,40}}+ (?P<sign>:=|=>|=(?!=)|:(?!:)|[：＝]) (?:\*\*(?=\ ))? | (?P<words>\ is:?\ |は|["'],|\ (?=[!-~]))
      | ["']\ value= )
    [ \t　]{{0,40}}+
    (?= (?: [bru]?(?P<quote>\\?["'`])|(?P<bracket>[「“‘]) )?
        (?P<value> (?(quote) (?:(?!(?P=quote))[^\n]){{1,4000}}+ | [!#-&(-_a-{{}}~]{{1,4000}}+ ) ) )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"""
      \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[({].*) | [<{\[].*[>}\]] | \{\{.* | \[secret | %[\w()]+%? | [\W_xX]+ | .*\.\.\.
    | [A-Z]+(?:_[A-Z]+)+ | (?i: (?:your|example|placeholder|redacted)[a-z_ -]*
    | (?:[a-z]+_)*(?:pass(?:word|wd|phrase)?|pwd) | str|string|text|bytes|bool(?:ean)?|none|null|nil|true|false
    | undefined|required|optional|value|secret|token|empty )
    """,
    re.VERBOSE,
)
_CODE = re.compile(
    r"""
      [&*!@(]? [A-Za-z_$][\w$]*+ (?:(?:\??\.|::|->)[A-Za-z_]\w*+)*+ [(\[<] [\w.,=*$()<>\[\]{}:-]*+  # a call or a type
    | [&*!@(\[{]* [A-Za-z_$]++ (?:(?:\??\.|::|->)[A-Za-z_]++)++ (?:[!)\]].*)?  # an attribute
    | [(\[{&*_][A-Za-z_]++ | (?:\w*_|[A-Za-z]*(?=[A-Z])) (?i:password|secret|key|token|credentials)  # a variable
    | (?:https?://|[.~]{0,2}/[a-z]+/).* | \([\w.]+\.\w+
    """,
    re.VERBOSE | re.ASCII,
)
_SETTING_START = re.compile(r"(?:^|[\n|;?&])[ \t-]*(?:export |ENV |[A-Z][a-z]+ )?[\w.-]*\Z")
_SETTING_END = re.compile(r"[ \t]*(?:[\r\n|;&#\"']|\Z)")
_KEY_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(?:_|\Z)|_(?:PASS|PAT|AUTH)\Z")

_NAMED_MARK = re.compile(rf"(?:export )?(?:[\w.-]{{1,60}}[\"']? ?[:=] ?[\"']?)?{re.escape(MARK)}")
_CREDENTIAL_FIELD = re.compile(
    r"token|client|key|secret|scope|expir|type|ur[il]|project|account|domain|auth|origins|installed|web", re.IGNORECASE
)
_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]+:/+", re.IGNORECASE)  # a `Path` keeps only one of the slashes
_HOST = re.compile(r"(?:[^/?#]*@)?(?:\[[^\]/]*\]|[^:/?#@]*)(?::\d*)?(?=[/?#]|\Z)")


def without_secrets(text: str) -> str:
    """`text` with `MARK` in place of each key, token and password. Every line keeps its number."""
    parts, at = [], 0
    for start, end in sorted(_find_secrets(text)):
        if start >= at:
            parts += [text[at:start], MARK]
        parts.append("\n" * text.count("\n", max(start, at), end))
        at = max(at, end)
    return "".join([*parts, text[at:]])


def public_address(place: str) -> str:
    """An address without its user, password, query and fragment. A path is returned as it is."""
    if not (scheme := _SCHEME.match(place)):
        return place
    rest = place[scheme.end() :]
    host = _HOST.match(rest)
    # With no valid host at the start, the password holds a `/`, `?` or `#` that was not escaped.
    rest = rest[(host[0] if host else rest).rfind("@") + 1 :]
    return without_secrets(scheme[0] + re.split(r"[?#;]", rest, maxsplit=1)[0])


def names_secret(name: str) -> bool:
    """Whether `name` is what a key or password is called, such as `db_password`."""
    return bool(_ENDS_IN_NAME.search(name[-40:]))


def mentions_secret(name: str) -> bool:
    """Whether a table's heading or label may announce secrets, such as `API keys` or `Password, staging`."""
    return names_secret(name) or bool(_SECRET_NAME.search(name)) or name.lower() == "authorization"


def without_secret_cell(name: str, cell: str, *, is_heading: bool) -> str:
    """`cell` without the secret that `name`, its column's heading or its row's label, announces."""
    name = re.sub(rf"(?:{_QUALIFIER}| \d\d?)?[:：]?\Z", "", name, count=1)
    if _SECRET_NAME.search(name) and any(map(_is_generated, cell.split())):
        return MARK
    # Under a heading, the cell's edges delimit the value as quotes would.
    quoted = f'{name}: "{cell}"'
    if is_heading and re.search("[A-Za-z]", cell) and without_secrets(quoted) == f'{name}: "{MARK}"':
        return MARK
    return without_secrets(f"{name}: {cell}").removeprefix(f"{name}: ")


def is_only_secrets(cleaned: str) -> bool:
    """Whether what `without_secrets` returned was a key or a credentials file, with nothing else to read."""
    if MARK not in cleaned:
        return False
    fields: list[str] = []
    try:
        json.loads(cleaned, object_hook=fields.extend)
    except (ValueError, RecursionError):
        return not re.search(r"\w", _NAMED_MARK.sub("", cleaned))
    return '"service_account"' in cleaned[:100] or all(map(_CREDENTIAL_FIELD.search, fields))


def _find_secrets(text: str) -> Iterator[tuple[int, int]]:
    for match in _PRIVATE_KEY.finditer(text):
        # Code and manuals name the BEGIN and END lines with no key between them.
        if any(map(_has_random_case, re.findall(r"[A-Za-z0-9+/]{12,}", (match["whole"] or match["cut"] or "")[:400]))):
            yield match.span()
    for match in _VENDOR_TOKEN.finditer(text):
        if not re.fullmatch(r"[a-z]+(?:[_-](?:[a-z]{1,15}|\d{1,4}))+|[\w-]{1,12}[xX]+", match[0]):  # words, or a blank
            yield match.span()
    for pattern in _IN_CONTEXT:
        yield from (match.span("value") for match in pattern.finditer(text) if not _is_placeholder(match["value"]))
    for match in _ON_NEXT_LINE.finditer(text):
        if _is_generated(match["value"]):
            yield match.span("value")
    at = 0
    while assignment := _ASSIGNMENT.search(text, at):
        value, start = _assigned_value(assignment), assignment.start("value")
        at = assignment.end() if len(value) < 200 else start + len(value)  # a short value may hold another assignment
        if _is_secret(value, assignment):
            yield start, start + len(value)
    for key in _own_keys():
        yield from (match.span() for match in re.finditer(re.escape(key), text))


def _assigned_value(match: re.Match[str]) -> str:
    """Without the punctuation of the sentence, code, address or connection string around it."""
    if match["quote"]:
        return match["value"]
    return re.split(r"[;&,][\w ]+=|\\n", match["value"], maxsplit=1)[0].rstrip(".,;:)]}\\")


def _is_secret(value: str, match: re.Match[str]) -> bool:
    if len(value) < 4 or _is_placeholder(value) or _is_placeholder(match["value"]):
        return False
    is_quoted = bool(match["quote"] or match["bracket"])
    # In a shell, `DB_PASSWORD=a.b` is text and not code.
    is_variable = match[0].isupper() and match[0].endswith("=") and not re.search(r"[(\[]", value)
    if not (is_quoted or is_variable) and _CODE.fullmatch(value):
        return False
    if not match["certain"]:
        return _is_random(value) and (match["words"] != " " or len(value) >= 32)
    if match["words"]:  # "the password is stored in the vault"
        is_hyphenated = re.fullmatch(r"\w+(?:[-/][a-z]+)+|[A-Z]+-?\d+|\(.*", value)
        return " " not in value and len(value) >= 6 and _has_letters_and_digits(value) and not is_hyphenated
    if is_quoted:  # unless it is the wording of a form or an error
        return not re.fullmatch(r"[A-Z][a-z]* .*|.* (?i:password|key|token)\b.*|[^!-~]+|\s.*", value)
    if not re.fullmatch(r"[A-Za-z]+(?:[-/_][A-Za-z]+)*", value):
        return not re.fullmatch(r"\d{1,3}(?:[.,]\d+)*%?|\d{4}-\d\d-\d\d|\d+[-+]\w*", value)
    # A plain word is a password only in a setting, where it stands alone with its name.
    before, end = match.string[max(0, match.start() - 80) : match.start()], match.start("value") + len(value)
    return _is_random(value) or bool(_SETTING_START.search(before) and _SETTING_END.match(match.string, end))


def _is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value))


def _has_letters_and_digits(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))


def _has_random_case(value: str) -> bool:
    return _has_letters_and_digits(value) or len(re.findall("[a-z][A-Z]", value)) * 7 > len(value)


def _is_random(value: str) -> bool:
    return len(value) >= 12 and value.isascii() and " " not in value and _has_random_case(value)


def _is_generated(word: str) -> bool:
    """Random, and not a date, an address, a setting or a compound such as `PBKDF2-SHA256`."""
    is_ordinary = re.match(r"\d{4}-\d\d-|https?://|[^@]*+@[^.]*+\.|[\w.]+=[^=]|\w{1,9}(?:[-/]\w{1,9})+\W?\Z", word)
    return _is_random(word) and _has_letters_and_digits(word) and not (is_ordinary or _is_placeholder(word))


def _own_keys() -> Iterator[str]:
    """A short word is a stand-in for a server that needs no key. A key variable of the config can have any name."""
    for name, given in os.environ.items():
        value = given.strip()
        if _KEY_VARIABLE.search(name.upper()):
            is_key = len(value) >= 16 or (len(value) >= 8 and _has_letters_and_digits(value))
        else:
            is_key = bool(re.fullmatch(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[A-Za-z0-9]{16})[\w-]{20,200}", value))
        if is_key and not os.path.isabs(value):  # noqa: PTH117 (it is not known to be a path)
            yield value
