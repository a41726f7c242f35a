"""Pictures and scanned pages as sources."""

import io
import json
from pathlib import Path

import pytest
from PIL import Image

import debate
from debate.core.config.files import home
from debate.core.storage.history import History
from tests.loopback import Fault
from tests.support.cast import prompt
from tests.support.files import picture
from tests.support.pdfs import PICTURE, pdf, text_at
from tests.support.speeches import FOR, TOPIC

SEEING = ["openai:gpt-6-luna", "anthropic:claude-haiku-5-5", "google:gemini-3.5-flash-lite"]
HOSTED = ("--moderator", SEEING[0])
TEXT = "The rent is $2,750 a month."


@pytest.fixture(autouse=True)
def files(user, cast):
    cast["transcript"] = {"legible": True, "text": TEXT}
    Path("photo.png").write_bytes(picture())
    Path("scan.pdf").write_bytes(pdf(PICTURE, PICTURE.replace("ID x", "ID y")))
    Path("mixed.pdf").write_bytes(pdf(text_at(50, 700, "Terms follow."), PICTURE, text_at(50, 700, "Signed.")))


def stored(id):
    with History() as history:
        return history.debate(id)


def pictures_sent(user):
    return [data for request in user.server.requests for _, data in request.pictures]


@pytest.mark.parametrize(("model", "kind"), [*zip(SEEING, ["PNG", "WEBP", "GIF"], strict=True), (SEEING[0], "JPEG")])
def test_a_picture_is_transcribed_marked_and_counted(user, model, kind):
    Path("photo").write_bytes(picture(kind))

    done = user.debate("--moderator", model, "--source", "photo")

    (request,) = user.asked("transcript")
    assert (done.code, f"{request.provider}:{request.model}", len(pictures_sent(user))) == (0, model, 1)
    assert Image.open(io.BytesIO(pictures_sent(user)[0])).size == (60, 40)
    assert all(text in prompt(user.asked("pro")[0]) for text in (TEXT, "transcribed"))
    assert done.json["usage"]["calls"] == len(user.server.requests)
    assert done.err.count(f"{model} transcribes") == done.err.count("Text from these documents goes to") == 1
    assert "transcribes the pictures" in done.report


def test_a_photo_is_turned_upright_and_sent_without_its_metadata(user):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "Taken at home"})
    Image.new("RGB", (4000, 2000)).save("photo.jpg", exif=exif)

    user.debate(*HOSTED, "--source", "photo.jpg")

    (sent,) = pictures_sent(user)
    assert (Image.open(io.BytesIO(sent)).size, b"Taken at home" in sent) == ((784, 1568), False)


def test_only_the_scanned_pages_are_sent_and_a_table_stays_a_table(user, cast):
    cast["transcript"] = {"legible": True, "text": f"{TEXT}\n\n| Month | In | Out |\n|---|---|---|\n| May | | 900 |"}

    (source,) = stored(user.debate(*HOSTED, "--source", "mixed.pdf").json["id"]).plan.sources

    assert [each.place for each in source.passages] == ["p. 1", "p. 2, transcribed", "p. 2, transcribed", "p. 3"]
    assert "p. 2, transcribed" in prompt(user.asked("pro")[-1]).partition("Terms follow.")[2].partition(TEXT)[0]
    table = source.passages[2].table
    assert (table.rows, table.places, len(pictures_sent(user))) == ((("May", "", "900"),), ("p. 2, transcribed",), 1)


def test_a_citation_of_a_transcribed_page_is_not_taken_for_an_invented_one(user, cast):
    cast["pro"] = f"{FOR[0]} The rent is $2,750 a month [scan.pdf, p. 2, transcribed]."

    done = user.debate(*HOSTED, "--source", "scan.pdf")

    (claim,) = [each for each in done.json["claims"] if "2,750" in each["text"]]
    assert (claim["status"], claim["place"]) == ("unchecked", None)  # the moderator gave no finding


def test_a_transcript_is_not_paid_for_again(user, cast):
    cast["con"] = Fault("quota")
    id = user.debate(*HOSTED, "--source", "photo.png").json["id"]
    cast["con"] = ["Homework builds the habit of practice, so schools should keep it for every pupil."]
    user.command("resume", id)
    debate.ask(id, "Why?")

    extended = user.command("extend", id, "--source", "photo.png", "--source", "scan.pdf")

    assert "photo.png repeats an earlier source" in extended.err
    assert len(pictures_sent(user)) == len(set(pictures_sent(user))) == 3
    assert [each.place for each in stored(id).plan.sources[1].passages] == ["p. 1, transcribed", "p. 2, transcribed"]
    assert debate.load(id).usage.calls == len(user.server.requests)


@pytest.mark.parametrize("name", ["photo.png", "scan.pdf"])
def test_a_local_debate_refuses_a_picture_though_keys_are_set(user, name):
    done = user.debate("--moderator", "ollama:pro", "--fallback", SEEING[0], "--source", name)

    assert (done.code, user.server.requests) == (2, [])
    assert "a hosted model that can see" in done.err


def test_a_local_debate_reads_the_other_pages(user):
    done = user.debate("--moderator", "ollama:pro", "--source", "mixed.pdf")

    assert (done.code, pictures_sent(user), "page 2 of 3" in done.err) == (0, [], True)


def test_nothing_in_a_folder_is_sent(user):
    Path("papers").mkdir()
    for name in ("photo.png", "scan.pdf", "mixed.pdf"):
        Path(name).rename(Path("papers", name))

    assert (user.debate(*HOSTED, "--source", "papers").code, pictures_sent(user)) == (0, [])


def test_a_dry_run_counts_the_pages_and_sends_nothing(user):
    Path("memo.txt").write_text(TEXT)

    plain, scanned = (user.debate(*HOSTED, "--dry-run", "--source", name).json for name in ("memo.txt", "scan.pdf"))

    assert (scanned["calls"] - plain["calls"], user.server.requests) == (2, [])
    assert scanned["cost_usd"] > plain["cost_usd"]


def test_the_budget_and_the_limit_on_pages_hold(user):
    Path("long.pdf").write_bytes(pdf(*[PICTURE] * 51))

    assert "budget" in user.debate(*HOSTED, "--source", "photo.png", "--budget", "0.0002").err
    assert "At most 50" in user.debate(*HOSTED, "--source", "long.pdf").err
    assert user.server.requests == []


START = json.dumps({"legible": True, "text": TEXT})[:-8]


@pytest.mark.parametrize(
    "answer",
    [Fault("truncated", START), START, "I cannot help.", Fault("refusal"), {"legible": False, "text": "Sorry."}],
)
def test_a_failed_transcript_is_not_stored_but_its_cost_is(user, cast, answer):
    id = user.debate(*HOSTED).json["id"]
    cast["transcript"] = answer

    assert user.command("extend", id, "--source", "photo.png").code in (1, 2)
    assert (stored(id).status, stored(id).plan.sources) == ("complete", ())
    assert debate.load(id).usage.calls == len(user.server.requests)


def test_a_secret_in_a_picture_is_neither_stored_nor_passed_on(user, cast):
    user.keep_cache()
    key = "sk-proj-" + "a1B2c3D4" * 6
    cast["transcript"] = {"legible": True, "text": f"{TEXT} Our key is {key} for now."}

    debate.run(
        TOPIC, agents=["for=ollama:pro", "against=ollama:con"], moderator=SEEING[0], rounds=1, sources="photo.png"
    )

    assert "Our key is [secret removed]" in prompt(user.asked("pro")[0])
    assert [file for file in home().parent.rglob("*") if file.is_file() and key.encode() in file.read_bytes()] == []


def test_a_damaged_picture_is_refused(user):
    Path("photo.png").write_bytes(picture()[:60])

    done = user.debate(*HOSTED, "--source", "photo.png")

    assert (done.code, "damaged" in done.err, user.server.requests) == (2, True, [])
