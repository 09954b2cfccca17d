"""What the libraries' calls give, where that lets a later method or attribute be named."""

import re

from gnnrepro.runner.project.library_index import canonical, is_class, lineage
from gnnrepro.runner.project.values import SOMETHING, UNKNOWN, Instance, Values, just

TENSOR, DGL_GRAPH = "torch.Tensor", "dgl.DGLGraph"
DATA, BATCH = "torch_geometric.data.Data", "torch_geometric.data.Batch"
TRANSFORM = "torch_geometric.transforms.BaseTransform"
CONTAINERS = ("torch.nn.ModuleList", "torch.nn.ModuleDict", "torch_geometric.nn.module_dict.ModuleDict")
# These give their object again, or one of its kind.
SAME_AGAIN = (
    *("to", "cuda", "cpu", "half", "float", "double", "bfloat16", "int", "long", "train", "eval", "clone", "detach"),
    *("contiguous", "requires_grad_", "local_var", "pin_memory", "shuffle", "copy"),
)
# Whatever its object is taken for, such a method gives a tensor.
TENSOR_METHODS = re.compile(r"new_\w+|view|reshape|(un)?squeeze|flatten|sigmoid|abs|exp|type_as|t|clamp|sum|mean")
_GIVES = {
    DGL_GRAPH: r"dgl\.(graph|heterograph|batch|rand_\w+|from_(scipy|networkx)|\w*subgraph|(add|remove)_\w+|reverse"
    r"|to_(bidirected|block|homogeneous|heterogeneous)|create_block|knn_graph|DGLGraph\.(subgraph|reverse))",
    DATA: r"torch_geometric\.utils\.from_networkx|torch_geometric\.data\.Data\.(from_dict|subgraph)",
    BATCH: r"torch_geometric\.data\.Batch\.from_data_list",
    TENSOR: r"torch\.((as_)?tensor|from_numpy|(zeros|ones|full|empty|rand|randn)(_like)?|randint|randperm|arange|eye"
    r"|cat|stack|sparse_c\w+_tensor|[A-Z]\w+Tensor|Tensor\.(view|reshape|t|unsqueeze|to_sparse\w*|new_\w+))",
}
_MAY_BE_NONE = ("torch.load",)


def result_of(name: str) -> Values:
    name = canonical(name)
    kinds = [kind for kind, pattern in _GIVES.items() if re.fullmatch(pattern, name)]
    return just(Instance(kinds[0])) if kinds else UNKNOWN if name in _MAY_BE_NONE else SOMETHING


def is_made_by_calling(name: str) -> bool:
    return is_class(name) and not re.fullmatch(_GIVES[TENSOR], name)


def item_of(kind: str) -> Values:
    """Of a dataset or a loader. A heterogeneous graph has what counts of a Data's methods."""
    names = lineage(kind)
    if "torch_geometric.data.Dataset" in names:
        return just(Instance(DATA))
    return (
        just(Instance(BATCH))
        if re.match(r"torch_geometric\.\w+\.(Data|\w*Neighbor|Cluster)Loader$", names[0])
        else UNKNOWN
    )
