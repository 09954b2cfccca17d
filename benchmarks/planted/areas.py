"""Which area a function of DGL or PyG belongs to, and how a draw is spread over the areas."""

import re
from collections.abc import Iterator, Mapping
from itertools import count

from .faults import Fault

# Patterns for the start of `file:function`. The first that matches decides, so the narrow ones come first.
_DGL = {
    "normalisation": r".*:(EdgeWeightNorm|norm_by_dst|GCNNorm|RowFeatNormalizer)\b",
    "aggregation": r"ops/spmm|function/reducer|.*:(_?aggregate_|scale_|JumpingKnowledge|GSpMM\b|invoke_udf_reduce)",
    "softmax and segment": r"ops/(edge_softmax|segment|gather_mm)|(backend/pytorch/sparse|_sparse_ops).py:"
    r"_?(?i:edge_?softmax|(bwd_)?segment|scatter_?add|gather_?mm)",
    "heterogeneous": r"nn/pytorch/(hetero|linear)|convert.py:(to_h|heterograph)|(backend/pytorch/sparse|_sparse_ops)"
    r".py:\w+_hetero|heterograph.py:(DGLGraph.(multi_update_all|__getitem__)|reduce_dict_data|combine_frames)",
    "convolution": r"nn/pytorch/conv/",
    "pooling": r"nn/pytorch/glob",
    "readout": r"readout",
    "message passing": r"core|udf|function/|ops/sddmm|backend/pytorch/sparse|_sparse_ops"
    r"|heterograph.py:DGLGraph.(update_all|apply_|pull|push|send_and_recv)",
    "batching": r"batch|heterograph.py:DGLGraph.(set_)?batch_",
    "transforms": r"transforms/module",
    "utilities": r"transforms/|subgraph|convert|heterograph.py:DGLGraph.((add|remove)_(nodes|edges)|(in|out)_degrees)",
    "loaders": r"dataloading/|sampling/",
}
_PYG = {
    "message passing": r"nn/conv/message_passing|utils/_spmm",
    "heterogeneous": r"nn/conv/(hetero|hgt|han)_conv|nn/to_hetero|nn/dense/linear.py:Hetero|data/hetero_data"
    r"|utils/hetero",
    "convolution": r"nn/conv/",
    "aggregation": r"nn/aggr/(?!set2set|sort|attention|gmt)",
    "readout": r"nn/aggr/|nn/pool/glob",
    "normalisation": r"nn/norm/",
    "pooling": r"nn/pool/|nn/dense/\w+_pool",
    "softmax and segment": r"utils/_(softmax|segment|scatter)",
    "batching": r"data/(batch|collate|separate)|data/data.py:Data.__(inc|cat_dim)__|utils/_(unbatch|to_dense_batch)"
    r"|loader/dataloader",
    "transforms": r"transforms/",
    "utilities": r"utils/",
    "loaders": r"loader/|sampler/",
}
_PATTERNS = {"dgl": _DGL, "torch_geometric": _PYG}


def area_of(file: str, function: str) -> str:
    """Empty for a function outside every area."""
    package, _, within = file.partition("/")
    patterns = _PATTERNS[package].items()
    return next((area for area, pattern in patterns if re.match(pattern, f"{within}:{function}")), "")


def spread(supplies: Mapping[tuple[str, str], Iterator[Fault]]) -> Iterator[Fault]:
    """One fault from each supply in turn. Only every third may be loud, so two thirds of any start are silent."""
    left = dict(supplies)
    for turn in count(1):
        for key, supply in list(left.items()):
            if fault := next((fault for fault in supply if fault.silent or turn % 3 == 0), None):
                yield fault
            else:
                del left[key]
        if not left:
            return
