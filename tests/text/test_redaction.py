"""Secrets are found by their content, and ordinary text stays whole."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.text.redaction import MARK, is_only_secrets, public_address, without_secrets

# Made up, and assembled here so that no scanner takes this file for a leak.
RANDOM = "q7Zk2LmX9vBt4NcR8wYp3HdF6sJg1AeU"
BODY = f"{RANDOM * 2}\n{RANDOM[::-1] * 2}\nAb1=\n"


def pem(kind="PRIVATE KEY", body=BODY):
    return f"-----BEGIN {kind}-----\n{body}-----END {kind}-----"


@pytest.mark.parametrize(
    "key",
    [
        pem(),
        pem("OPENSSH PRIVATE KEY").replace("\n", "\r\n"),
        pem("RSA PRIVATE KEY", f"Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F1E2D3C\n\n{BODY}"),
        pem("PGP PRIVATE KEY BLOCK", f"\n{BODY}=x9Qz\n"),
        pem().replace("\n", "\\n"),
        pem().replace("\n", " "),
        pem().partition("\nAb1")[0],
        f"PuTTY-User-Key-File-3: ssh-rsa\nPublic-Lines: 3\n{BODY}Private-Lines: 3\n{BODY}Private-MAC: 0f1e2d",
        *(prefix + RANDOM for prefix in ("sk-proj-", "sk-ant-api03-", "ghp_", "xoxb-12-", "AIza", "hf_", "ya29.")),
        "AKIA" + RANDOM[:16].upper(),
        f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
    ],
)
def test_a_key_is_replaced_and_the_lines_keep_their_numbers(key):
    assert without_secrets(f"鍵は{key}\nSo far.") == f"鍵は{MARK}" + "\n" * key.count("\n") + "\nSo far."


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:{}@db.example/sales", "p@ss/w0rd"),
        ("redis://:{}@cache:6379", "swordfish"),
        ("Server=db;User Id=sa;Password={};Encrypt=true", "swordfish"),
        ("https://example.com/x?token={}&page=2", RANDOM),
        ("password = {}", "swordfish"),
        ("db:\n  password: {} # rotate", "correct_horse_battery"),
        ("export DB_PASSWORD={}", "super_secret_value"),
        ('PASSWORD = "{}"', "correct horse battery staple"),
        ("connect(password='{}', port=1)", "$3cret!"),
        ('{{"api_key": "{}"}}', "abcdefgh"),
        ('{{\\"client_secret\\": \\"{}\\"}}', "a1b2c3"),
        ("aws_secret_access_key = {}", f"{RANDOM}/+"),
        ("token: {}", "0123456789abcdef0123456789abcdef"),
        ("**Password:** {}", "Tr0ub4dor&3"),
        ("The password is {}.", "hunter22"),
        ("パスワードは{}です。", "hunter22"),
        ("パスワード：{}", "hunter2"),
        ("Authorization: Basic {}", "dXNlcjpwYXNz"),
        ("Password (staging): {}", "hunter22"),
        ("password: “{}”", "hunter22"),
        ("Password:\n{}\nUser: ann", RANDOM),
        ("- name: DB_PASSWORD\n  value: {}", "hunter22"),
        ('{{"name": "DB_PASSWORD", "value": "{}"}}', "swordfish"),
        ("<password>{}</password>", "swordfish"),
    ],
)
def test_a_value_is_known_by_what_surrounds_it(text, secret):
    assert without_secrets(text.format(secret)) == text.format(MARK)


@pytest.mark.parametrize(
    "text",
    [
        "token = next(tokens)",
        "password = args.password\napi_key = os.environ['KEY']\nsecret = self._secret",
        "def login(password: str, api_key: str | None = None): connect(password=password)",
        'password: ${DB_PASSWORD}\napi_key = "<your key>"\n"password": "Enter your password"',
        "The secret: patience. Password: must be changed every 90 days. The password is SHA-256 hashed.",
        "Pass: 1,200 | Token: 4096 | Secret: 12.5%",
        "パスワードは90日ごとに変更する。トークン：1200",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 550e8400-e29b-41d4-a716-446655440000",
        "https://example.com:8443/@team and git@example.com:team/app.git",
        "risk-adjusted-return-on-capital-2026, sk-learn-compatible-estimators, hf_hub_download_with_retries",
        pem(body="and it ends with\n"),
        pem("PUBLIC KEY"),
        "password:\n  secretKeyRef2:\nAPI key:\nhttps://example.com/v2/keys",
    ],
)
def test_ordinary_text_stays_whole(text):
    assert without_secrets(text) == text


def test_the_users_own_key_is_found_in_any_form(monkeypatch):
    monkeypatch.setenv("MISTRAL_API_KEY", "plain-key-42")
    monkeypatch.setenv("MY_SERVER", RANDOM)
    monkeypatch.setenv("LOCAL_API_KEY", "none")

    assert without_secrets(f"Use plain-key-42, {RANDOM} or none.") == f"Use {MARK}, {MARK} or none."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (pem(), True),
        (f"export API_KEY={RANDOM}\n", True),
        (json.dumps({"type": "service_account", "private_key": pem(), "client_email": "a@example.com"}), True),
        (json.dumps({"token": f"ya29.{RANDOM}", "scopes": ["mail"], "expiry": "2026"}), True),
        (json.dumps({"api_key": RANDOM, "seats": 40}), False),
        (f"Rotate {pem()}", False),
    ],
)
def test_a_credentials_file_is_told_from_a_document(text, expected):
    assert is_only_secrets(without_secrets(text)) is expected


@pytest.mark.parametrize(
    ("address", "public"),
    [
        ("HTTPS://user:password@host/x?token=y", "HTTPS://host/x"),
        ("https://user:p@ss@[::1]:80/x;jsessionid=1#y", "https://[::1]:80/x"),
        ("https://user:pa/s#s@host/x", "https://host/x"),
        ("ftp:/user:password@host/x", "ftp:/host/x"),
        ("https://host/@team/x?mail=a@b", "https://host/@team/x"),
        (f"https://host/ghp_{RANDOM}/x", f"https://host/{MARK}/x"),
        ("C:/notes/what#1?.md", "C:/notes/what#1?.md"),
    ],
)
def test_an_address_keeps_only_its_public_part(address, public):
    assert public_address(address) == public


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([pem(), "password", "=", ": ", '"', "\n", " ", RANDOM, "://", "@", "あ"])).map("".join))
def test_no_line_is_lost_and_no_private_key_is_kept(text):
    cleaned = without_secrets(text)

    assert cleaned.count("\n") == text.count("\n")
    assert RANDOM[::-1] not in cleaned
