import json
import re
import sys
from types import SimpleNamespace

import gguf
import pytest
from filelock import FileLock

from debate.core.config.files import home
from debate.engine.log import RunListener
from debate.engine.planning.planning import make_run_options
from debate.engine.planning.selection import validate_model
from debate.engine.session import Session
from debate.errors import InputError, UnknownModelError
from debate.models.local import download
from tests.support.user import write

GRANITE = "ibm-granite/granite-3.3-2b-instruct"
QWEN, SMOLLM = "Qwen/Qwen3-4B-GGUF", "HuggingFaceTB/SmolLM2-1.7B-Instruct"


@pytest.fixture
def quantised(tmp_path):
    folder = tmp_path / "quantised"
    folder.mkdir()
    for name in ("m-Q8_0", "m-Q4_K_M", "mmproj-Q4_K_M", "m-F16-00001-of-00002", "m-F16-00002-of-00002"):
        (folder / f"{name}.gguf").write_bytes(b"GGUF")
    return folder


def default_model(language="en"):
    return validate_model("local", [language], Session(make_run_options(), RunListener()))


def test_a_checkpoint_is_converted_once_and_then_needs_no_network(hub, checkpoint):
    hub["acme/tiny"] = checkpoint
    file = download.fetch("acme/tiny")
    written = file.stat().st_mtime_ns
    assert "blk.0.attn_q.weight" in [tensor.name for tensor in gguf.GGUFReader(file).tensors]
    hub.clear()
    assert download.fetch("acme/tiny").stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("acme/m", ["m-Q4_K_M.gguf"]),
        ("acme/m:q8_0", ["m-Q8_0.gguf"]),
        ("acme/m:F16", ["m-F16-00001-of-00002.gguf", "m-F16-00002-of-00002.gguf"]),
    ],
)
def test_only_the_wanted_quantisation_is_downloaded(hub, quantised, name, files):
    hub["acme/m"] = quantised
    file = download.fetch(name)
    assert file.name == files[0]
    assert sorted(path.name for path in file.parent.iterdir()) == files
    assert download.is_downloaded(name)


@pytest.mark.parametrize("vocabulary", ["tokenizer.json", "spm.model"])
def test_only_one_form_of_a_vocabulary_is_downloaded(hub, checkpoint, vocabulary):
    (checkpoint / "spm.model").write_bytes(b"pieces")
    if vocabulary == "spm.model":
        (checkpoint / "tokenizer.json").unlink()
    hub["acme/tiny"] = checkpoint
    files = {path.name for path in download.fetch_checkpoint("acme/tiny").iterdir()}
    assert files == {"config.json", "model.safetensors", "tokenizer_config.json", vocabulary}


def test_a_checkpoint_is_converted_to_the_named_kind(hub, checkpoint):
    hub["acme/tiny"] = checkpoint
    assert download.fetch("acme/tiny:Q4_0").stat().st_size < download.fetch("acme/tiny").stat().st_size
    with pytest.raises(InputError, match="Q4_0 or Q8_0"):
        download.fetch("acme/tiny:Q5_K_M")


def test_granite_keeps_its_scales_and_its_pre_tokenizer(checkpoint):
    config = json.loads((checkpoint / "config.json").read_text())
    scales = {"attention_multiplier": 0.5, "embedding_multiplier": 12, "residual_multiplier": 0.25, "logits_scaling": 8}
    (checkpoint / "config.json").write_text(json.dumps(config | scales | {"model_type": "granite"}))
    fields = gguf.GGUFReader(download.fetch(str(checkpoint))).fields
    names = ("attention.scale", "embedding_scale", "residual_scale", "logit_scale")
    assert [fields[f"granite.{name}"].contents() for name in names] == list(scales.values())
    assert fields["tokenizer.ggml.pre"].contents() == "refact"


@pytest.mark.parametrize(
    ("lack", "fix"),
    [
        (lambda patch: patch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1)), "HF_HOME"),
        (lambda patch: patch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=1)), "smaller model"),
        (lambda patch: patch.setitem(sys.modules, "xllamacpp", None), "is not installed.*Ollama"),
    ],
    ids=["disk", "memory", "library"],
)
@pytest.mark.parametrize("repo", ["acme/tiny", "acme/m"])
def test_what_the_machine_lacks_is_named_before_the_download(hub, checkpoint, quantised, monkeypatch, lack, fix, repo):
    hub.update({"acme/tiny": checkpoint, "acme/m": quantised})
    lack(monkeypatch)
    with pytest.raises(InputError, match=fix):
        download.fetch(repo)
    assert not download.is_downloaded(repo)


def test_a_missing_quantisation_lists_what_there_is(hub, quantised):
    hub["acme/m"] = quantised
    with pytest.raises(InputError, match="m-Q8_0"):
        download.fetch("acme/m:Q2")


def test_another_architecture_is_refused_before_its_weights_are_downloaded(hub, checkpoint, tmp_path):
    (checkpoint / "config.json").write_text('{"model_type": "gpt2"}')
    hub["acme/other"] = checkpoint
    with pytest.raises(InputError, match="GGUF"):
        download.fetch("acme/other")
    assert not list((tmp_path / "hub").rglob("*.safetensors"))


def test_a_cut_off_checkpoint_leaves_no_model_behind(checkpoint):
    file = checkpoint / "model.safetensors"
    file.write_bytes(file.read_bytes()[:-5000])
    with pytest.raises(InputError, match="whole"):
        download.fetch(str(checkpoint))
    assert download.on_disk(str(checkpoint)) is None


def test_the_advice_on_a_damaged_download_names_the_file_behind_the_link(hub, quantised, tmp_path):
    hub["acme/m"] = quantised
    link = download.fetch("acme/m")
    link.unlink()
    (blob := tmp_path / "blob").write_bytes(b"rubbish")
    link.symlink_to(blob)

    with pytest.raises(InputError, match=re.escape(f"delete {blob} and")):
        download.fetch("acme/m")
    assert "delete" not in download.repair_advice(str(blob), blob)


def test_unfinished_downloads_are_removed_unless_another_process_is_at_work(hub, quantised, tmp_path):
    hub["acme/m"] = quantised
    (blobs := tmp_path / "hub/models--acme--m/blobs").mkdir(parents=True)
    for name in ("killed.1.incomplete", "theirs.2.incomplete"):
        (blobs / name).touch()

    with FileLock(tmp_path / "hub/.locks/models--acme--m/theirs.lock"):
        download.fetch("acme/m")
    with (blobs / "ours.3.incomplete").open("wb"), (source := tmp_path / "memo.partial").open("wb"):
        download.discard_unfinished()

    assert ([file.name for file in blobs.iterdir()], source.exists()) == (["theirs.2.incomplete"], True)


def test_what_is_no_model_is_named(tmp_path):
    (tmp_path / "notes.gguf").write_text("hello")
    with pytest.raises(InputError, match="not a GGUF"):
        download.fetch(str(tmp_path / "notes.gguf"))
    with pytest.raises(InputError, match="no model at"):
        download.fetch("missing/file.gguf")
    with pytest.raises(UnknownModelError, match="Cannot download acme/none"):
        download.fetch("acme/none")


def test_the_default_is_the_first_model_that_is_available(hub, quantised, checkpoint):
    hub[QWEN] = quantised
    assert default_model().startswith(f"local:{QWEN}")
    hub[GRANITE] = checkpoint
    assert default_model() == f"local:{GRANITE}"
    hub[f"{GRANITE}-GGUF"] = quantised
    assert default_model() == f"local:{GRANITE}-GGUF:Q4_K_M"


def test_a_default_on_disk_wins_unless_it_lacks_the_language(hub, quantised, checkpoint):
    write(home() / "config.yaml", f"local: {{models: ['{QWEN}:Q4_K_M', {SMOLLM}]}}")
    hub.update({QWEN: quantised, SMOLLM: checkpoint})
    download.fetch(SMOLLM)
    assert default_model() == f"local:{SMOLLM}"
    assert default_model("ja").startswith(f"local:{QWEN}")
    del hub[QWEN]
    with pytest.raises(InputError, match=r"cannot write Japanese.*ollama"):
        default_model("ja")
