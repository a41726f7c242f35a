import pytest

from tests.evaluation.accuracy.exam import examinee, write_questions
from tests.evaluation.helpers import MODEL


@pytest.fixture
def measure(debate, server):
    """`debate eval questions.jsonl` as JSON, with one round. Options given later win."""
    server.respond = examinee
    write_questions()

    def run(*more, file="questions.jsonl", models=(MODEL,)):
        return debate("eval", file, *(f"--model={model}" for model in models), "-r", 1, "--json", *more)

    return run
