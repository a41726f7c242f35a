import pytest

from debate.errors import InputError
from debate.inputs.files import decode

JAPANESE = ["原発再稼働", "死刑廃止\n", "制服は廃止すべきである\r\n", "id,topic\n1,AI規制\n", "①髙橋さんのｹｰｽについて"]
WESTERN = [
    "Cafés should open",
    "Don’t ban “fast” cars — ever…",
    "£5 or €6",
    "Größe zählt",
    "São João, ação",
    "It’s 5°C",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp932"])
@pytest.mark.parametrize("text", JAPANESE)
def test_japanese(text: str, encoding: str) -> None:
    assert decode(text.encode(encoding), source="f") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", WESTERN)
def test_western(text: str, encoding: str) -> None:
    assert decode(text.encode(encoding), source="f") == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["制服は廃止すべきである\n", "原発再稼働\n死刑廃止\n"])
def test_japanese_utf16_without_a_mark(text: str, encoding: str) -> None:
    assert decode(text.encode(encoding), source="f") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("制服は廃止すべきである", "euc_jp"),
        ("制服は廃止すべきである", "iso2022_jp"),
        ("学校应该取消作业", "gbk"),
        ("교복을 폐지해야 한다", "euc_kr"),
        ("Школы должны отменить форму", "cp1251"),
    ],
)
def test_other_encodings_are_detected(text: str, encoding: str) -> None:
    assert decode(text.encode(encoding), source="f") == text
    assert decode(text.encode(encoding), source="f", encoding=encoding) == text


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
def test_legacy_code_pages_can_be_named(encoding: str) -> None:
    assert decode("Cafés should open".encode(encoding), source="f", encoding=encoding) == "Cafés should open"


def test_a_byte_order_mark_overrides_the_named_encoding() -> None:
    assert decode("制服".encode("utf-8-sig"), source="f", encoding="cp932") == "制服"


@pytest.mark.parametrize(
    "text", ["BMW should pay", "\x1b[32mRent fell.\x1b[0m", "Tea\r\n\x1a", "a b\n" * 60_000 + "It’s", ""], ids=len
)
def test_text_that_could_be_misidentified(text: str) -> None:
    assert decode(text.encode(), source="f") == text


@pytest.mark.parametrize("raw", ["Café\n".encode() + "Café".encode("cp1252"), "制服は\n廃止すべき".encode()[:-1]])
def test_damaged_utf8_names_the_line(raw: bytes) -> None:
    with pytest.raises(InputError, match="line 2"):
        decode(raw, source="f")


@pytest.mark.parametrize("encoding", ["klingon", "base64", "ascii"])
def test_a_wrong_encoding_is_refused(encoding: str) -> None:
    with pytest.raises(InputError, match="--encoding"):
        decode("é".encode(), source="f", encoding=encoding)


def test_shift_jis_means_the_windows_kind() -> None:
    assert decode("①～".encode("cp932"), source="f", encoding="Shift_JIS") == "①～"
