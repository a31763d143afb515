import os
from pathlib import Path

import pytest

from support.provider import Provider

# Tests run side by side, and threads that fight for a core are far slower than one.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.pop("OPENAI_BASE_URL", None)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("RETOLD_DATA"):
        pytest.skip("RETOLD_DATA is not set, and the public data is not part of the project")
    return Path(os.environ["RETOLD_DATA"]).resolve()


@pytest.fixture
def provider():
    with Provider() as server:
        yield server
