"""A transform of your own that defines only `__call__` can no longer be built.

PyG 2.7 made `BaseTransform.forward` abstract. Before 2.4, `__call__` was the method to write.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import BaseTransform

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#10305",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "TypeError",
            r"Can't instantiate abstract class .* abstract methods? '?forward\b",
            on={"torch-geometric": ">=2.7"},
        )
    ],
    workaround="Rename `__call__` to `forward`. To run before 2.4 as well, define both.",
    apis=["torch_geometric.transforms.BaseTransform"],
    triggers=[Trigger("torch_geometric.transforms.BaseTransform", "defines('__call__') and not defines('forward')")],
    only={
        "fp32": "Not computed: the transform cannot be built.",
        "full": "Not computed: the transform cannot be built.",
    },
    confirmed={"torch-geometric": "2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1"},
)


@BUG.xfail
def test_reported(cell):
    class Double(BaseTransform):
        def __call__(self, data):
            return Data(x=data.x * 2)

    assert_equal(Double()(Data(x=cell.tensor([[1]]))).x, [[2]])


def test_workaround(cell):
    class Double(BaseTransform):
        def forward(self, data):
            return Data(x=data.x * 2)

        def __call__(self, data):
            return self.forward(data)

    assert_equal(Double()(Data(x=cell.tensor([[1]]))).x, [[2]])
