import base64
from email.message import EmailMessage

import pytest

from debate.errors import InputError


def message(subject="Offer", text="Rent is 40.", **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "sales@example.com", subject
    mail.set_content(text, **options)
    return mail


@pytest.mark.parametrize(
    ("charset", "raw", "text"),
    [
        ("utf-8", "見積は£40".encode(), "見積は£40"),
        ("ISO-2022-JP", "見積は40万円".encode("iso2022_jp"), "見積は40万円"),
        ("ISO-2022-JP", b"\x1b$B-!-j|b\x1b(I1\x1b(B1", "①㈱髙ｱ1"),
        ("Shift_JIS", "①見積".encode("cp932"), "①見積"),
        ("EUC-JP", "見積".encode("euc_jp"), "見積"),
        ("iso-8859-1", "It’s €40".encode("cp1252"), "It’s €40"),
        ("us-ascii", "Café £40".encode(), "Café £40"),
        ("unheard-of", "見積は40万円".encode(), "見積は40万円"),
    ],
)
def test_headers_and_text_are_decoded(texts, charset, raw, text):
    data = base64.b64encode(raw).decode()
    mail = f"Subject: Re: =?{charset}?B?{data}?=\r\nContent-Type: text/plain; charset={charset}\r\n"
    mail += f"Content-Transfer-Encoding: base64\r\n\r\n{data}"

    assert texts("a.eml", mail.encode()) == [f"Subject: Re: {text}", text]


def test_a_header_may_be_unencoded_and_lines_wrapped(texts):
    mail = "Subject: 見積\nContent-Type: text/plain; charset=euc-jp; format=flowed\n\nRent is \n40."

    assert texts("a.eml", mail.encode("euc_jp")) == ["Subject: 見積", "Rent is 40."]


def test_one_alternative_and_a_forwarded_message_are_read(texts):
    mail = message(text="Item Cost Rent 40")
    mail.add_alternative("<table><tr><th>Item<th>Cost<tr><td>Rent<td>40</table>", subtype="html")
    mail.add_attachment(message("Earlier", "Rent was 30."))

    assert texts("a.eml", mail.as_bytes())[1:] == [
        "Item: Rent | Cost: 40",
        "From: sales@example.com\nSubject: Earlier",
        "Rent was 30.",
    ]


def test_an_attachment_is_read_or_named(shown):
    mail, notices = message(), []
    files = {"費用.csv": b"Item,Cost\nRent,40", "plan.bin": bytes(range(256)), ".env": b"A=b", "password.txt": b"sword"}
    for name, raw in files.items():
        mail.add_attachment(raw, "application", "octet-stream", filename=name)

    assert shown("a.eml", mail.as_bytes(), notices)[2:] == [("費用.csv, line 2", "Item: Rent | Cost: 40")]
    assert all(name in notice for name, notice in zip(list(files)[1:], notices, strict=True))


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"Only a note.", "no email headers"),
        (b"Content-Type: message/rfc822\n\n" * 3000, "200 parts"),
        (b"Content-Type: text/plain; a*=1; a*0=2\n\nRent.", "damaged header"),
    ],
    ids=["text", "deep", "damaged"],
)
def test_what_is_not_an_ordinary_message_is_refused(texts, raw, cause):
    with pytest.raises(InputError, match=cause):
        texts("a.eml", raw)
