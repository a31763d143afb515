import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("RETOLD_DATA"):
        pytest.skip("RETOLD_DATA is not set, and the public data is not part of the project")
    return Path(os.environ["RETOLD_DATA"]).resolve()
