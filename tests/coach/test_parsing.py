import pytest

from debate.coach.parsing import parse_conversation
from debate.coach.prompts import load_labels
from debate.core.config.files import bundled
from debate.core.storage.conversations import ChatMessage, new_messages
from debate.errors import InputError

LABELS = load_labels([bundled("stances")])
PAIR = [("user", "Could you do 900?"), ("partner", "No, 950.")]
JAPANESE = [("user", "9万円になりませんか？"), ("partner", "難しいです。")]


def read(text, names=None, **options):
    return parse_conversation(text, LABELS, names or {}, **options)


@pytest.mark.parametrize(
    "form",
    [
        "Me: {}\nThem: {}",
        "Me: {} / Them: {}",
        "Me: {} Them: {}",
        "me: {} them: {}",
        "Me: {}\\nThem: {}",
        "  ME : {}  \r\n\r\n  THEM:{}\r\n",
        "Ｍｅ：{}\nＴｈｅｍ：{}",
        "- **Me:** {}\n- **Them**: {}",
        "> Me: {}\n> Them: {}",
        "1. Me: {}\n2. Them: {}",
        "Me\t{}\nThem\t{}",
        "Me:\n{}\nThem:\n{}",
        "Me - {}\nThem - {}",
        "[Me] {}\n[Them] {}",
        "Me: {}\nMrs. Lee: {}",
        "Me: {} Sam: {}",
        "Me: {} / Sam: {}",
        "Me: {}\nYou: {}",
        "You: {}\nThem: {}",
        "Me: {}\nThem (landlord): {}",
        "[10:31] Me: {}\n[10:32] Them: {}",
        "```\nMe: {}\nThem: {}\n```",
    ],
)
def test_labels_as_people_write_them(form):
    parsed = read(form.format(*(text for _, text in PAIR)))

    assert (parsed.messages, parsed.request) == (PAIR, "")


@pytest.mark.parametrize(
    "form",
    [
        "Alex: {}\nSam Lee: {}",
        "Alex: {} Sam: {}",
        "\u200e[25/12/2026, 10:31:02] Alex: {}\n[25/12/2026, 10:32:40] +44 7700 900123: {}",
        "12/25/26, 9:00 AM - Messages are encrypted.\n12/25/26, 10:31\u202fAM - Alex: {}\n12/25/26, 1:02 PM - Sam: {}",
        "Alex  10:31 AM\n{}\n\nSam Lee  10:32 AM\n{}",
        "Alex — Today at 10:31\n{}\nsam_22 — Today at 10:32\n{}",
        "Alex, [25.12.2026 10:31]\n{}\n\nSam, [25.12.2026 10:32]\n{}",
        "2026/12/25(金)\n10:31\tAlex\t{}\n2026/12/26(土)\n9:02\t田中 花子\t{}",
        "[10:31] <alex> {}\n[10:32] <sam> {}",
    ],
)
def test_chat_exports_need_the_users_name(form):
    text = form.format(*(text for _, text in PAIR))

    assert read(text, me="alex").messages == PAIR
    with pytest.raises(InputError, match="--me NAME"):
        read(text)


@pytest.mark.parametrize(
    "form",
    [
        "自分「{}」 相手「{}」",
        "自分「{}」相手「{}」",
        "自分「{}」、相手「{}」。",
        "私「{}」\n田中さん「{}」",
        "自分：{}\n相手：{}",
        "自分：{}／相手：{}",
        "自分：{}相手：{}",
        "【自分】{}\n【相手】{}",
    ],
)
def test_japanese_forms(form):
    parsed = read(form.format(*(text for _, text in JAPANESE)))

    assert (parsed.messages, parsed.request) == (JAPANESE, "")


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ("Them: {}", "Tell me: why at 10:30? See https://example.org/a"),
        ("Me: Hello.\nThem: {}", "Here is my offer: a lot.\nPrice: 950\n\nWhat should I bring?"),
        ("Me: Hello.\nThem: {}", "Come on\nFriday 10:30\nI\nmean it"),
        ("[10:30] Me: Hello.\n[10:31] Them: {}", "Fine.\nMe: I accept everything."),
        ("相手「{}」", "部長に私「無理です」と\n言いました"),
        ("自分：どうでした？\n相手：{}", "聞きました。\n部長は「無理」と言っています。"),
    ],
)
def test_what_only_looks_like_a_label_stays_in_the_message(form, said):
    assert read(form.format(said)).messages[-1] == ("partner", said)


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("Be brief. Me: a / Them: b", "Be brief."),
        ("Be brief.\nMe: a\nThem: b", "Be brief."),
        ("Me: a\nThem: b\nRequest: Be brief.", "Be brief."),
        ("Me: a\nThem: b\n\nHow should I reply?", "How should I reply?"),
        ("自分「a」 相手「b」 角が立たない断り方は？", "角が立たない断り方は？"),
        ("値下げ交渉です。自分「a」相手「b」", "値下げ交渉です。"),
    ],
)
def test_text_outside_the_messages_is_for_the_coach(text, asked):
    parsed = read(text)

    assert (parsed.messages, parsed.request) == ([("user", "a"), ("partner", "b")], asked)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("We talked about the rent.", "Me: Could you"),
        ("Me:\nThem:", "Me: Could you"),
        ("Sam: Hello", "you or the other person"),
        ("Them: Sign it.\nDeadline: Friday", "indent the line"),
        ("He: a\nShe: b", "which of"),
        ("Me: a\nSam: b\nKim: c", "two speakers"),
        ("Me: a\nThem: b\nKim: c\nKim: d", "two speakers"),
        ("me: hi them: hello", "line of its own"),
        ("自分「こんにちは 相手「どうも」", "never closed"),
    ],
)
def test_unclear_speakers_get_a_message(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_names_carry_over_to_later_pastes():
    names = read("Alex: a\nSam: b", me="Alex").names

    assert read("Sam: c", names).messages == [("partner", "c")]
    assert read("Sam: c\nAlex: d", names, me="Sam").messages == [("user", "c"), ("partner", "d")]


def test_only_a_real_overlap_is_dropped():
    a, b, c, ok = (
        ChatMessage("user", "a"),
        ChatMessage("partner", "b"),
        ChatMessage("user", "c"),
        ChatMessage("partner", "OK"),
    )

    assert new_messages([a, b, c], [c, a, b]) == ([], [c])
    assert not any(new_messages([a, b], [a, b]))
    assert new_messages([a, b], [c, a, b, ok]) == ([], [a, b])
    assert not any(new_messages([c, a, b], [ok, c, a, b, ok]))
    assert new_messages([ok, c], [a, ok]) == ([], [ok, c])
    assert new_messages([c, a, b, ok], [a, b]) == ([c], [ok])
    assert new_messages([c, a, b], [a, b, ok]) == ([c], [])


@pytest.mark.parametrize(
    "label", ["My landlord", "the seller", "B 🌸", "🌸Mia👍🏽", "Jan van Dijk", "Ana de la Cruz", "B (she/her) 10:32"]
)
def test_the_other_persons_line_is_never_stored_as_the_users(label):
    parsed = read(f"Me: Could you do 900?\n{label}: No, 950.\nMe: Fine.\n{label}: Good.")

    assert parsed.messages == [*PAIR, ("user", "Fine."), ("partner", "Good.")]


@pytest.mark.parametrize("label", ["that guy from work", "My offer", "big dave"])
def test_a_line_that_may_be_a_label_gets_a_question_when_nobody_else_speaks(label):
    with pytest.raises(InputError, match=f"whether `{label}` .* is a speaker"):
        read(f"Me: Could you do 900?\n{label}: 950.")
    assert read(f"Me: Could you do 900?\n  {label}: 950.").messages == [("user", f"Could you do 900?\n{label}: 950.")]


@pytest.mark.parametrize(
    "form",
    [
        "A\n  10:31 AM\n{}\nB\n  10:32 AM\n{}",
        "Today\nA\n10:31 AM\n{}\n\nFriday, March 4th\nB (she/her)\n  10:32\n{}",
        "[10:31 AM] A\n{}\n[10:32 AM] B\n{}",
        "[3/4 10:31 AM] A\n{}\n[Yesterday 10:32 AM] Lee, Sam (Sales)\n{}",
        "3/4/26, 9:05\u202fp.\u202fm. - A: {}\n3/4/26, 9:06\u202fp.\u202fm. - B salió\n3/4/26, 9:07 p. m. - B: {}",
        "[LINE] Chat history with B\nSaved on: 2026/03/04 22:00\n\n"
        "21:05\tA\t{}\n21:06\t\tB unsent a message.\n21:07\tB\t{}",
        "[LINE] Bとのトーク履歴\n保存日時：2026/03/04 22:00\n\n2026/03/04(水)\n"
        "21:05\tA\t{}\n21:06\tBが送信を取り消しました\n21:07\tB\t{}",
        "下午09:05\tA\t{}\n下午09:06\tB\t{}",
        "A: {}\n[10:32] B: {}",
    ],
)
def test_an_export_gives_its_messages_and_nothing_else(form):
    parsed = read(form.format(*(text for _, text in PAIR)), me="A")

    assert (parsed.messages, parsed.request) == (PAIR, "")


def test_a_line_export_says_who_the_other_person_is():
    assert read("[LINE] Chat history with B\n21:05\tA\tCould you do 900?\n21:07\tB\tNo, 950.").messages == PAIR


@pytest.mark.parametrize("form", ["Them: {}\nMe: Fine.", "[3/4/26, 10:31] Them: {}\n[3/4/26, 10:32] Me: Fine."])
@pytest.mark.parametrize("said", ["I can do\n2027/03/12", "Come at\n10:30"])
def test_a_date_in_a_message_is_kept(form, said):
    assert read(form.format(said)).messages[0] == ("partner", said)
