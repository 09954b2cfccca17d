"""What was fetched ahead runs with no network, and what was not is named."""

from datetime import date

import pytest

from gnnrepro.runner.stacks import offline

BROKEN = "def double(number):\n    return 5"


@pytest.fixture
def suite(checkout, server):
    checkout.properties("doubling", "def test_it(cell):\n    assert_equal(torch.double(2), 4)")
    for version, patch in (("2.0.0", ""), ("2.1.0", ""), ("2.2.0", BROKEN)):
        checkout.publish_torch(version, patch)
    checkout.env["UV_DEFAULT_INDEX"] = f"{server.url}/index"
    return checkout


def test_what_was_fetched_needs_no_network(suite, server):
    venv = suite.venv("a venv")
    for release in ("torch==2.1.0", "torch==2.2.0"):
        assert suite.gnnrepro("stacks", "--fetch", venv, "--with", release).returncode == 0
    assert server.asked
    server.asked.clear()

    assert suite.gate(venv, "--with", "torch==2.2.0", "--offline").verdict["verdict"] == "block"
    search = ["properties/doubling.py", "--stack", venv, "--package=torch", "--good=2.0.0", "--bad=2.2.0"]
    assert "Last good: torch 2.1.0\nFirst bad: torch 2.2.0" in suite.gnnrepro("bisect", *search, "--offline").stdout
    assert server.asked == []


def test_what_was_not_fetched_is_named(suite, server):
    done = suite.gnnrepro("run", "dgl0.4.2", suite.venv(), "--with", "torch==2.1.0", "--offline")
    assert done.returncode == 3 and server.asked == []
    assert "lacks the stack dgl0.4.2" in done.stderr
    assert "gnnrepro stacks --fetch dgl0.4.2 --with=torch==2.1.0" in done.stderr
    assert done.stderr.count("Fetch it where there is a network") == 2
    assert not (suite.scratch / "cache" / "downloads" / "conda-index").exists()


def test_whatever_is_newest_is_the_last_one_fetched(tmp_path, monkeypatch):
    def newest_on(day):
        monkeypatch.setattr(offline, "date", type("Calendar", (), {"today": lambda: date(2027, 1, day)}))
        return offline.built_daily("key{}".format, "latest", lambda _: {"day": day}).details["day"]

    monkeypatch.setenv("GNNREPRO_CACHE", str(tmp_path))
    monkeypatch.setenv(offline.VARIABLE, "0")
    assert [newest_on(1), newest_on(2)] == [1, 2]
    monkeypatch.setenv(offline.VARIABLE, "1")
    assert newest_on(9) == 2
