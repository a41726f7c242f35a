from tests.support.fixtures import _no_embedded_model, cast, user  # noqa: F401
from tests.support.lean import lean  # noqa: F401
