"""Loads the harness by its path, so that the suite needs no install and a stack sees nothing else of ours."""

import importlib.util
import sys
from pathlib import Path

_HERE = Path(__file__).resolve().parent
# In a wheel the suite lies inside the package.
_PACKAGE = _HERE / "src" / "gnnrepro" if (_HERE / "src" / "gnnrepro").is_dir() else _HERE.parent

if "gnnrepro" not in sys.modules:
    _spec = importlib.util.spec_from_file_location("gnnrepro", _PACKAGE / "__init__.py")
    sys.modules["gnnrepro"] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules["gnnrepro"])

pytest_plugins = ["gnnrepro.harness.in_pytest.plugin"]


def pytest_configure(config):
    if importlib.util.find_spec("hypothesis") is None:
        import pytest

        raise pytest.UsageError("The suite needs Hypothesis: pip install pytest-xdist hypothesis")
