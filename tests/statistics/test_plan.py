import subprocess
import sys

import pytest

from retold.errors import RetoldError
from retold.statistics.plan import R_PACKAGES, resolve_engine


def test_without_rs_packages_auto_is_statsmodels_and_lme4_is_refused(tmp_path, monkeypatch):
    pytest.importorskip("rpy2")
    monkeypatch.setenv("R_HOME", str(tmp_path))
    assert resolve_engine("auto") == "statsmodels"
    with pytest.raises(RetoldError, match="lmerTest"):
        resolve_engine("lme4")
    for name in R_PACKAGES:
        (tmp_path / "library" / name).mkdir(parents=True)
        (tmp_path / "library" / name / "DESCRIPTION").touch()
    # An R that rpy2 cannot load must not be chosen, or the run would fail after its calls.
    assert resolve_engine("auto") == "statsmodels"
    with pytest.raises(RetoldError, match="that can load this R"):
        resolve_engine("lme4")


def test_an_r_that_was_installed_apart_is_used_if_it_loads(tmp_path, monkeypatch):
    pytest.importorskip("rpy2")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert (resolve_engine("auto"), resolve_engine("statsmodels")) == ("lme4", "statsmodels")


def test_choosing_an_engine_loads_no_heavy_library():
    code = (
        "import sys, retold.statistics.plan as plan; plan.resolve_engine('auto');"
        "print({'pandas', 'numpy', 'rpy2.rinterface', 'pymer4'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
