"""`max_pool_x(cluster, x, batch, size)` silently ignores the size, so graphs with empty clusters get fewer rows.

PyG 2.4 put `batch_size` before `size`, here and in `avg_pool_x`.
"""

from torch_geometric.nn import max_pool_x

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#7216",
    on_purpose=True,
    severity="medium",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.4"})],
    workaround="Pass `size` by keyword.",
    apis=["torch_geometric.nn.max_pool_x"],
    affects=["torch_geometric.nn.max_pool_x", "torch_geometric.nn.avg_pool_x"],
    triggers=[
        Trigger(
            ["torch_geometric.nn.max_pool_x", "torch_geometric.nn.avg_pool_x"],
            "arg4 is not None and not given(arg5) and size == arg4",
        )
    ],
    only={"full": "No graph: it takes features and their clusters."},
    confirmed={"torch-geometric": "2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1"},
)


X, CLUSTERS, BATCH = [[1], [2], [3]], [0, 0, 3], [0, 0, 1]
TWO_ROWS_A_GRAPH = [[2], [0], [0], [3]]


@BUG.xfail
def test_reported(cell):
    pooled, _ = max_pool_x(cell.ids(CLUSTERS), cell.tensor(X), cell.ids(BATCH), 2)
    assert_close(pooled, TWO_ROWS_A_GRAPH, cell)


def test_workaround(cell):
    pooled, _ = max_pool_x(cell.ids(CLUSTERS), cell.tensor(X), cell.ids(BATCH), size=2)
    assert_close(pooled, TWO_ROWS_A_GRAPH, cell)
