"""The faster ways that `debate doctor` and the first run name. The machine is simulated."""

import json
from types import SimpleNamespace

import pytest

from debate.app.cli.main import invoke
from debate.engine.session import Session
from debate.models.protocol import ServerInfo
from tests.models.local.test_lean_models import SEATS, TOPIC, Scripted


@pytest.fixture
def machine(monkeypatch):
    machine = SimpleNamespace(programs=[], flags=["avx2"], devices=["CPU"], built="AVX2 = 1", asked=[])
    library = SimpleNamespace(get_device_info=lambda: machine.devices, get_system_info=lambda: machine.built)

    async def identify(service):
        machine.asked.append(service.host)
        return ServerInfo(kind="ollama")

    monkeypatch.setattr("shutil.which", lambda name: name in machine.programs)
    monkeypatch.setattr("debate.models.local.speedups._processor_flags", lambda: machine.flags)
    monkeypatch.setattr("debate.models.local.speedups.import_llama_cpp", lambda: library)
    monkeypatch.setattr("debate.app.doctor.identify", identify)
    return machine


def advice(capsys):
    assert invoke(["doctor", "--json"]) == 0
    return [each["detail"] for each in json.loads(capsys.readouterr().out) if each["subject"] == "speed"]


@pytest.mark.parametrize(
    ("facts", "commands"),
    [
        ({}, []),
        ({"programs": ["nvidia-smi"]}, ["/whl/cu"]),
        ({"programs": ["rocminfo"]}, ["/whl/rocm"]),
        ({"programs": ["nvidia-smi"], "flags": ["avx512f"], "devices": ["CPU", "CUDA0"]}, []),
        ({"programs": ["ollama"], "flags": ["avx512f"]}, ["ollama pull", "--no-binary xllamacpp"]),
        ({"flags": ["avx512f"], "built": "AVX512 = 1"}, []),
    ],
)
def test_doctor_gives_the_command_of_each_faster_way(machine, capsys, facts, commands):
    vars(machine).update(facts)
    assert all(command in line for command, line in zip(commands, advice(capsys), strict=True))


def test_an_ollama_on_another_machine_is_not_asked(machine, capsys, monkeypatch):
    machine.programs = ["ollama"]
    monkeypatch.setenv("OLLAMA_HOST", "gpu.invalid")
    assert (advice(capsys), machine.asked) == ([], [])


def test_only_the_first_embedded_debate_gives_one_line(machine, capsys, monkeypatch):
    machine.programs, machine.flags = ["nvidia-smi"], ["avx512f"]
    monkeypatch.setattr(Session, "make_embedded", lambda spec: Scripted())
    counts = []
    for _ in range(2):
        assert invoke(["run", TOPIC, "-r", "1", "--json", *(part for seat in SEATS for part in ("-a", seat))]) == 0
        counts.append(capsys.readouterr().err.count("pip install"))
    assert counts == [1, 0]
