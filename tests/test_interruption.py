"""Ctrl-C leaves no process behind, and no build leaves the cache unusable."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")

BUILD = """
import sys, time
from gnnrepro.runner.stacks import cache

def build(folder):
    (folder / "half").touch()
    print("building", flush=True)
    time.sleep(float(sys.argv[1]))
    (folder / "half").rename(folder / "whole")
    return {}

print([path.name for path in cache.get_or_build("key", "name", build).folder.iterdir()])
"""


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def as_in_a_terminal():
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background job, such as CI may be, ignores it.


def start_build(checkout, seconds):
    return subprocess.Popen([sys.executable, "-c", BUILD, seconds], env=checkout.env, stdout=subprocess.PIPE, text=True)


def test_a_killed_build_is_done_again_and_two_runs_share_one(checkout):
    with start_build(checkout, "600") as killed:
        assert killed.stdout.readline() == "building\n"
        killed.kill()
    both = [start_build(checkout, "1"), start_build(checkout, "1")]
    assert sorted(process.communicate()[0] for process in both) == ["['whole']\n", "building\n['whole']\n"]
    assert "name" in checkout.gnnrepro("stacks").stdout
    assert checkout.gnnrepro("stacks", "--remove", "name").returncode == 0
    assert not list((checkout.scratch / "cache").rglob("whole"))


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_an_interrupt_leaves_no_process_behind(checkout, send, number):
    started = checkout.scratch / "started"
    checkout.properties(
        "stuck", f"def test_it(cell):\n    open({str(started)!r}, 'w')\n    torch.hang_holding_the_gil()"
    )
    command = checkout.command("run", checkout.venv(), "--results", checkout.scratch / "cut.json", "--", "-n", "2")
    with subprocess.Popen(
        command, env=checkout.command_env, preexec_fn=as_in_a_terminal, stderr=subprocess.PIPE
    ) as run:
        wait_until(started.exists)
        tree = psutil.Process(run.pid).children(recursive=True)
        send(run.pid, number)
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    assert len(tree) >= 4 and run.returncode == 130
    assert checkout.gate("cut.json", "default").returncode == 3
    _, alive = psutil.wait_procs(tree, timeout=5)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
