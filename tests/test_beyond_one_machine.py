"""Remote xdist workers, and shards."""

import json
import socket
import subprocess
from contextlib import ExitStack

import pytest


@pytest.fixture
def suite(checkout):
    right = "".join(f"def test_{n}(cell):\n    assert_equal(torch.double({n}), {2 * n})\n" for n in range(8))
    checkout.properties("many", right)
    checkout.report("crash", 'Crashes(on={"torch": ""})', "@BUG.xfail\ndef test_crash(cell):\n    torch.segfault()")
    return checkout


def outcomes(results):
    return {test["id"]: test["outcome"] for test in results["tests"]}


def on_socket_workers(suite, *stacks):
    """The controller has no torch."""
    with ExitStack() as servers:
        arguments = ["-d"]
        for stack in stacks:
            with socket.create_server(("127.0.0.1", 0)) as free:
                address = f"127.0.0.1:{free.getsockname()[1]}"
            command = [stack.python, "-u", "-m", "execnet.script.socketserver", address]
            server = subprocess.Popen(command, cwd=suite.root, env=suite.env, stdout=subprocess.PIPE, text=True)
            servers.enter_context(server)
            servers.callback(server.kill)
            assert any("Accept" in line for line in server.stdout)
            arguments += ["--tx", f"socket={address}//chdir={suite.root}"]
        return suite.pytest(suite.venv("controller", torch=None), *arguments)


def test_socket_workers_give_the_outcomes_of_a_local_run(suite):
    stack = suite.venv()
    local, remote = suite.pytest(stack), on_socket_workers(suite, stack, stack)
    assert remote.returncode == 0 and outcomes(remote.results) == outcomes(local.results)
    assert [remote.results[key] for key in ("stack", "suite", "selection", "finished")] == [
        local.results[key] for key in ("stack", "suite", "selection", "finished")
    ]


def test_workers_of_two_stacks_are_no_run(suite):
    done = on_socket_workers(suite, suite.venv("old"), suite.venv("new", "2.1.0"))
    assert done.returncode != 0 and not done.results["finished"] and "differ in packages" in done.stdout


def test_shards_merge_into_the_whole_run_and_a_missing_one_is_no_pass(suite):
    stack = suite.venv()
    for number in "123":
        suite.gnnrepro("run", stack, "--results", f"shards/{number}.json", "--", "--shard", f"{number}/3")
    assert suite.gnnrepro("merge", "shards", "--out", "all.json").returncode == 0
    merged, whole = json.loads((suite.scratch / "all.json").read_text()), suite.pytest(stack).results
    assert outcomes(merged) == outcomes(whole) and not merged["selection"]
    assert suite.gate("all.json", "all.json").returncode == 0
    assert suite.gate("shards/1.json", "shards/1.json").returncode == 3

    done = suite.gnnrepro("merge", "shards/1.json", "shards/3.json", "--out", "all.json")
    assert done.returncode == 3 and "missing or did not finish: 2" in done.stdout
    assert suite.gate("all.json", "all.json").returncode == suite.gnnrepro("run", "all.json").returncode == 3

    other = json.loads((suite.scratch / "shards/2.json").read_text())
    other["stack"]["packages"]["torch"] = "9"
    (suite.scratch / "other.json").write_text(json.dumps(other))
    for files, cause in [
        (["shards/1.json", "other.json"], "other.json: differs from"),
        (["shards/2.json", "shards/../shards/2.json"], "given twice"),
        (["all.json"], "not a shard"),
    ]:
        done = suite.gnnrepro("merge", *files, "--out", "bad.json")
        assert done.returncode == 2 and cause in done.stderr
    assert suite.gnnrepro("merge", "shards", "--out", "shards/1.json").returncode == 2
