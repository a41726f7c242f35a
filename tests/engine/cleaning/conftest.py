import pytest

from debate.core.config.files import bundled
from debate.engine.cleaning.rules import Rules, load_rules


@pytest.fixture(scope="session")
def shipped() -> dict[str, Rules]:
    return {language: load_rules(language, [bundled("stances")]) for language in ("en", "ja")}
