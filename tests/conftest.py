import gc
import os
from pathlib import Path

import pytest

from support.provider import Provider

# Tests run side by side, and threads that fight for a core are far slower than one.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.pop("OPENAI_BASE_URL", None)


# Each of these runs a whole study, so the tests that use one share a worker.
SHARED_STUDIES = ("several", "imported", "finished")
# For daily work: `pytest -m quick`. These mostly stay in one process.
QUICK = (
    *("answers/", "drafting/", "measures/", "reading/", "text/", "kinds/survey/"),
    *("calls/test_money", "calls/test_paid_twice", "calls/test_providers", "calls/test_store"),
    *("calls/test_released", "coding/test_lexical", "kinds/judge/test_verdicts", "study/test_s"),
    *("sheets/test_decisions", "sheets/test_export", "statistics/test_claims"),
    *("statistics/test_judges", "statistics/test_over_units", "statistics/test_t_tests"),
    *("test_architecture", "workflow/test_toy_kinds"),
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("thorough") and not os.environ.get("THOROUGH"):
            item.add_marker(pytest.mark.skip("Slow: set THOROUGH=1"))
        if item.nodeid.removeprefix("tests/").startswith(QUICK):
            item.add_marker(pytest.mark.quick)
        shared = [name for name in SHARED_STUDIES if name in item.fixturenames]
        if shared and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(shared[0]))


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("RETOLD_DATA"):
        pytest.skip("RETOLD_DATA is not set, and the public data is not part of the project")
    return Path(os.environ["RETOLD_DATA"]).resolve()


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture(scope="module", autouse=True)
def _quick_garbage_collection():
    """statsmodels' Holm, for one, collects at every call, and would search all that is loaded."""
    gc.collect()
    gc.freeze()
