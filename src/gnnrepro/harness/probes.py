"""What this stack can run, found by asking it."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import re
import sys
from functools import lru_cache
from typing import Any

from gnnrepro.harness.cell import Cell, NotRun
from gnnrepro.model.cells import CellName
from gnnrepro.model.packages import module_name, package_name

if sys.version_info >= (3, 8):
    from importlib import metadata
else:
    import importlib_metadata as metadata

# How torch and DGL say that they have no kernel for a precision.
_REFUSALS = re.compile(
    r"[^\n:]*(?:"
    r"not implemented for (?:type )?'?(?:torch\.)?(?:c10::|CPU)?(?:Half|BFloat16)\w*'?"
    r"|not (?:supported|implemented) (?:on|for) CPU(?:HalfType|Type for (?:Half|BFloat16))"
    r"|torch\.sparse\.HalfTensor is not enabled|to_dense\(\) not supported for float16 on CPU"
    r"|one of the following scalar types: [\w, ]+; but got (?:torch\.|CPU)(?:Half|BFloat16)\w+"
    r"|Expected self to be a floating-point or complex tensor, but got (?:Half|BFloat16)"
    r"|FP16 not supported on CPU|(?:Feature|edge_softmax out) data must be float type"
    r"|can only be (?:bfloat16/float32/float64 on CPU|float32 or float64)"
    r"|Unsupported CPU kernel for \w+ for BF16"
    r"|Unsupported dtype: (?:\w+16\b|._\x10)"  # Early releases of DGL 0.4 print the 16 as a byte.
    r"|BF16 requires CUDA[^\n]*|Current CUDA Device does not support bfloat16"
    r")"
)
# How PyG and torch say that only a CPU takes a maximum or a minimum over one of torch's sparse matrices.
_REFUSALS_OF_CUDA = re.compile(
    r"`\w+` reduction is not yet supported for 'torch\.sparse\.Tensor'"
    r"|Could not run 'aten::_sparse_mm_reduce_impl' [\w ]+ 'Sparse\w*CUDA' backend"
)


@lru_cache(maxsize=None)
def installed_packages() -> dict[str, str]:
    found: dict[str, str] = {}
    for distribution in metadata.distributions():
        details = distribution.metadata
        if details and "Name" in details and "Version" in details:
            found.setdefault(package_name(details["Name"]), details["Version"])
    return dict(sorted(found.items()))


def version(package: str) -> str:
    return installed_packages().get(package, "absent")


def is_installed(library: str) -> bool:
    spec = importlib.util.find_spec(module_name(library))
    # A bare folder of that name, such as repros/dgl, has a spec and no origin.
    return library in installed_packages() or bool(spec and spec.origin not in (None, "namespace"))


def refusal_in(message: str, cell: CellName) -> str:
    """The library's own words, if this message only says that the cell's precision or device is unsupported."""
    found = _REFUSALS_OF_CUDA.search(message) if cell.on_gpu else None
    if found:
        return f"refused on CUDA: {found.group()}"
    if cell.precision == "fp32":
        return ""
    if message.startswith("could not create a primitive descriptor") and message == _bare_lstm_error(cell):
        return "precision refused: torch's LSTM has no kernel for it on this CPU"
    found = _REFUSALS.search(message)
    return f"precision refused: {found.group().strip()}" if found else ""


@lru_cache(maxsize=None)
def _bare_lstm_error(cell_name: str) -> str:
    """oneDNN's bfloat16 LSTM needs AVX-512. Its message fits other faults too, so torch alone is asked."""
    import torch

    cell = Cell(cell_name)
    try:
        with cell.autocast(), torch.random.fork_rng(devices=[]):
            cell.place(torch.nn.LSTM(1, 1))(cell.tensor([[[1.0]]]))
    except RuntimeError as error:
        return str(error).strip()
    return ""


def gpu_name() -> str:
    import torch

    return str(torch.cuda.get_device_name(0)) if torch.cuda.is_available() else ""


def wait_for_device(cell: CellName) -> None:
    """A kernel's failure is raised by a later call. After some, such as a failed assert, every call raises."""
    if cell.on_gpu:
        sys.modules["torch"].cuda.synchronize()


def device_is_lost(cell: CellName) -> bool:
    try:
        wait_for_device(cell)
    except RuntimeError:
        return True
    return False


@lru_cache(maxsize=None)
def why_unsupported(cell_name: str, libraries: tuple[str, ...], loader: str) -> str:
    cell = Cell(cell_name)
    try:
        if cell.device == "cuda":
            _probe_cuda(libraries)
        with cell.autocast():
            cell.tensor([1.0])
        if cell.precision == "bf16" and "dgl" in libraries:
            _probe_dlpack(cell)
        if cell.sampled and loader == "torch-geometric":
            _probe_pyg_loader()
    except NotRun as reason:
        return str(reason)
    return ""


def _probe_cuda(libraries: tuple[str, ...]) -> None:
    """Reached only where torch sees a GPU."""
    if "dgl" in libraries:
        import dgl

        if not dgl.ndarray.gpu(0).exist:
            raise NotRun("this DGL is built without CUDA")


def _probe_dlpack(cell: Cell) -> None:
    """DGL's kernels get every tensor this way."""
    from torch.utils.dlpack import to_dlpack

    try:
        to_dlpack(cell.tensor([1.0]))
    except RuntimeError as error:
        raise NotRun(f"precision refused: {str(error).splitlines()[0]}") from None


def _probe_pyg_loader() -> None:
    if not has_api("torch_geometric.loader.NeighborLoader"):
        raise NotRun("this PyG has no NeighborLoader")
    for backend in ("pyg_lib", "torch_sparse"):
        try:
            importlib.import_module(backend)
        except Exception:  # One that is installed and broken fails its own import test.
            continue
        return
    raise NotRun("PyG's NeighborLoader needs pyg-lib or torch-sparse")


def find_api(dotted: str) -> Any:
    """What `a.b.c` names, or None. A module on the way that does not import raises its own error."""
    found: Any = None
    parts = dotted.split(".")
    for depth, part in enumerate(parts, 1):
        if depth > 1 and hasattr(found, part):
            found = getattr(found, part)
        elif depth == 1 or hasattr(found, "__path__"):
            name = ".".join(parts[:depth])
            if importlib.util.find_spec(name) is None:
                return None
            found = importlib.import_module(name)
        else:
            return None
    return found


@lru_cache(maxsize=None)
def has_api(api: str) -> bool:
    """Whether `a.b.c` exists, or `a.b.c(parameter)` exists and takes that parameter."""
    dotted, _, parameter = api.rstrip(")").partition("(")
    try:
        found = find_api(dotted)
    except Exception:  # It is there and broken, which the test itself has to meet.
        return True
    if found is None or not parameter:
        return found is not None
    try:
        return parameter in inspect.signature(found).parameters
    except ValueError:  # One of torch's built-in functions.
        return parameter in (found.__doc__ or "")
