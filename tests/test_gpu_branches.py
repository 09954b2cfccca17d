"""What the harness does where torch sees a GPU. The stand-in torch says that it does, and computes nothing there."""

import os
import re

import pytest

from gnnrepro.model.suite import ROOT

WITH_A_GPU = """
lost = False

def synchronize():
    if lost:
        raise RuntimeError("CUDA error: device-side assert triggered")

cuda = types.SimpleNamespace(is_available=lambda: True, get_device_name=lambda _: "stand-in", synchronize=synchronize)
backends = types.SimpleNamespace(cuda=None, cudnn=types.SimpleNamespace(allow_tf32=True))
"""
ONE_CUDA_CELL = 'only={"cuda": "why", "fp32": "why", "full": "why"}'
TESTS = """
@BUG.xfail
@given_graphs(Graph(1, []))
def test_failed_assert(cell, graph):
    torch.lost = True

def test_after_it(cell):
    assert_equal(torch.backends.cudnn.allow_tf32, False)

def test_refused(cell):
    raise NotImplementedError("`max` reduction is not yet supported for 'torch.sparse.Tensor' on device 'cuda:0'")

@BUG.xfail
def test_mispredicted(cell):
    assert_equal(1, 1)
"""


def test_outcomes_in_a_cuda_cell(checkout):
    checkout.report("kernel", 'Raises("RuntimeError", "device-side assert", on={"torch": ""})', TESTS, ONE_CUDA_CELL)
    done = checkout.pytest(checkout.venv(patch=WITH_A_GPU))
    lost, after, refused, mispredicted = (
        done.tests[f"{name}[cuda-fp32-full]"] for name in re.findall(r"test_\w+", TESTS)
    )
    assert lost["outcome"] == "known" and "the GPU was lost" in lost["notes"][0]
    assert after["outcome"] == "passed"
    assert refused["outcome"] == "not_run" and refused["message"].startswith("refused on CUDA")
    assert mispredicted["outcome"] == "fixed" and "`clean_on_cuda`" in mispredicted["message"]


@pytest.mark.parametrize(
    ("patch", "cell", "workers"), [(WITH_A_GPU, "fp32", 2), (WITH_A_GPU, "cpu", 3), ("", "fp32", 3)]
)
def test_few_workers_share_a_gpu(checkout, tmp_path, patch, cell, workers):
    (tmp_path / "nvidia-smi").touch(0o755)
    checkout.env["PATH"] += f"{os.pathsep}{tmp_path}"
    del checkout.env["PYTEST_XDIST_AUTO_NUM_WORKERS"]
    plugin = """
    import pytest

    @pytest.hookimpl(tryfirst=True)
    def pytest_xdist_auto_num_workers():
        return 3

    def pytest_configure(config):
        pytest.exit(f"{config.option.numprocesses} workers")
    """
    checkout.write("three_cores.py", plugin)
    done = checkout.pytest(checkout.venv(patch=patch), "-p", "three_cores", "-n", "auto", "--cell", cell)
    assert f"{workers} workers" in done.stdout + done.stderr


def test_with_a_real_torch(default, tmp_path):
    done = default.pytest(tmp_path, ROOT / "tests" / "in_a_stack" / "cuda_settings.py")
    assert done.returncode == 0, done.stdout
