"""On a GPU, an index out of range shows as "device-side assert triggered", often in a later call.

Kernels run asynchronously, so the traceback points at whichever call came next, and every call after it fails too.
"""

from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7038",
    related=["pyg-team/pytorch_geometric#1023"],
    mistake=True,
    symptoms=[
        Raises(
            ["RuntimeError", "ValueError"],
            r"device-side assert triggered|Encountered a CUDA error\. Please ensure that all indices"
            r"|CUBLAS_STATUS_NOT_INITIALIZED"
            r"|Assertion `.*(index out of bounds|srcIndex < srcSelectDimSize|t < n_classes)",
            in_own_code=True,
            guess=True,
            on={"torch-geometric": ""},
            cells=["cuda"],
        )
    ],
    workaround="Restart the process and run one batch on the CPU, where the error names the index and the line. "
    "Then mend the ids.",
    causes={
        "An edge ends in a node that `x` lacks": "`edge_index.max() < len(x)`",
        "A label is not a class of the output": "`0 <= y.min() and y.max() < out.size(1)`",
        "An id is past an embedding's table": "`ids.max() < embedding.num_embeddings`",
    },
    only={"cuda": "One device: a CPU names the index, as in edge_index_past_features."},
    unconfirmed="It needs a GPU, and its messages are from the source of torch and PyG.",
)


def convolved(edges, cell):
    return on_pyg.with_unit_weights(GCNConv(1, 1), cell)(cell.tensor([[1], [3]]), cell.ids(edges))


@BUG.xfail
def test_reported(cell):
    assert_close(convolved([[1, 2], [2, 1]], cell), [[2], [2]], cell)


def test_workaround(cell):
    assert_close(convolved([[0, 1], [1, 0]], cell), [[2], [2]], cell)
