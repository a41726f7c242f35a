import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import huggingface_hub
import pytest

from debate.engine.judge import nli
from debate.errors import InputError
from debate.models.local.classifier import (
    Odds,
    classifier_labels,
    classifier_languages,
    locate_classifier,
    quantise_model,
    trim_positions,
)

LABELS = {0: "entailment", 1: "neutral", 2: "contradiction"}


class Agreeable:
    """An English model for which everything is entailed."""

    languages = frozenset({"en"})
    two_way = False
    loads = 0

    def __init__(self, name: str, **options: object) -> None:
        Agreeable.loads += 1

    def __call__(self, premise: str, hypothesis: str) -> Odds:
        return 5.0, -5.0


@pytest.fixture
def judge(monkeypatch: pytest.MonkeyPatch) -> nli.Classifier:
    monkeypatch.setattr(nli, "NliModel", Agreeable)
    monkeypatch.setattr(Agreeable, "loads", 0)
    return nli.Classifier("some/model")


def configure(folder: Path, labels: dict[int, str] = LABELS) -> str:
    (folder / "config.json").write_text(json.dumps({"id2label": labels}))
    return str(folder)


def test_making_a_judge_does_not_import_torch() -> None:
    code = "import sys, debate.engine.judge.nli as nli; nli.Classifier('a/b'); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_threads_share_one_load(judge: nli.Classifier) -> None:
    with ThreadPoolExecutor(8) as pool:
        readings = list(pool.map(lambda _: judge.read("Ban zoos", "Zoos are cruel.", "en-GB"), range(16)))
    assert {reading.position for reading in readings} == {"for"}
    assert Agreeable.loads == 1


@pytest.mark.parametrize(
    ("text", "language", "note"),
    [("動物園は残酷です。", "ja", "Japanese"), ("動物園は残酷です。", "en", "Japanese"), (" ", "en", "no words")],
)
def test_unreadable_text_is_unknown(judge: nli.Classifier, text: str, language: str, note: str) -> None:
    reading = judge.read("Ban zoos", text, language)
    assert reading.position == "unknown"
    assert note in str(reading.note)


def test_recommended_models_are_calibrated_and_measured() -> None:
    for spec in nli.RECOMMENDED.values():
        assert nli.measured_accuracy(spec)
        assert nli.Classifier(spec).version != nli.Classifier("some/model").version
    assert nli.measured_accuracy("some/model") == {}


def test_a_missing_extra_names_the_fix(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r'pip install "\.\[nli\]"'):
        nli.Classifier("some/model").load()


def test_bad_folders(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="no such folder"):
        locate_classifier(str(tmp_path / "absent"))
    with pytest.raises(InputError, match="not an NLI classifier"):
        locate_classifier(configure(tmp_path, {0: "NEGATIVE", 1: "POSITIVE"}))
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(InputError, match="no safetensors"):
        locate_classifier(configure(tmp_path))


@pytest.mark.parametrize("name", ["", "two words"])
def test_bad_names(name: str) -> None:
    with pytest.raises(InputError, match="hub name"):
        locate_classifier(name)


def test_the_hub_is_asked_only_for_what_is_not_on_disk(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def unreachable(*arguments: object, **options: object) -> str:
        raise OSError("no route")

    monkeypatch.setattr(huggingface_hub, "model_info", unreachable)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    (snapshot := tmp_path / "models--some--model" / "snapshots" / "0").mkdir(parents=True)
    configure(snapshot)
    with pytest.raises(InputError, match=r"no route.*Check the name"):
        locate_classifier("some/model")
    (snapshot / "model.safetensors").touch()
    assert locate_classifier("some/model") == snapshot


def test_labels_are_found_by_name(tmp_path: Path) -> None:
    configure(tmp_path, {0: "CONTRADICTION", 1: "NEUTRAL", 2: "ENTAILMENT"})
    assert classifier_labels(tmp_path, "m") == (2, 1, 0)
    configure(tmp_path, {0: "not_entailment", 1: "entailment"})
    assert classifier_labels(tmp_path, "m") == (1, 0, None)


def test_languages(tmp_path: Path) -> None:
    assert classifier_languages(tmp_path, "a/b", 50_000) == frozenset({"en"})
    assert classifier_languages(tmp_path, "a/b", 250_000) is None
    (tmp_path / "README.md").write_text("---\nlanguage: ja\n---\n")
    assert classifier_languages(tmp_path, "a/b", 50_000) == frozenset({"ja"})


@pytest.mark.filterwarnings("ignore")
def test_a_real_tiny_model(tmp_path: Path, capfd: pytest.CaptureFixture[str]) -> None:
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ban", "zoos", "are", "cruel", "."]
    config = transformers.DebertaV2Config(
        vocab_size=len(words),
        hidden_size=256,
        pooler_hidden_size=256,
        intermediate_size=256,
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=0.1,
        relative_attention=True,
        position_buckets=256,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        id2label=LABELS,
    )
    model = transformers.DebertaV2ForSequenceClassification(config).eval()
    model.save_pretrained(tmp_path)
    transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(tmp_path)
    capfd.readouterr()

    reading = nli.Classifier(str(tmp_path), threads=1).read("Ban zoos", "Zoos are cruel. " * 200, "en")
    assert reading.position != "unknown"
    assert capfd.readouterr().err == ""

    inputs = [torch.randint(len(words), (1, length)) for length in (9, 200, 400)]

    def logits() -> Any:
        with torch.inference_mode():
            return torch.cat([model(ids).logits for ids in inputs])

    exact = logits()
    trim_positions(model)
    assert torch.allclose(logits(), exact, atol=1e-4)
    quantise_model(model)
    assert torch.allclose(logits(), exact, atol=0.3)

    (tmp_path / "model.safetensors").write_bytes(b"damaged")
    with pytest.raises(InputError, match="Cannot load"):
        nli.Classifier(str(tmp_path)).load()
