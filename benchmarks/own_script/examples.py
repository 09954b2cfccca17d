"""Example scripts of PyG and DGL, read from clones of their repositories into a project of their own."""

import shlex
import shutil
from pathlib import Path

from gnnrepro.runner.processes import capture
from gnnrepro.runner.script.command import Script, read_script

_TAGS = {"pyg": "2.3.1", "dgl": "v1.1.3"}
# Each with its arguments, and then the files that it imports.
EXAMPLES = {
    "pyg/gcn": ["gcn.py"],
    "pyg/gat": ["gat.py"],
    "pyg/topk_pool": ["proteins_topk_pool.py"],
    "pyg/gin": ["mutag_gin.py --batch_size 16"],
    "pyg/reddit": ["reddit.py"],
    "pyg/to_hetero": ["hetero/to_hetero_mag.py"],
    "pyg/hetero_conv": ["hetero/hetero_conv_dblp.py"],
    "pyg/vgae": ["autoencoder.py --variational"],
    "pyg/infomax": ["infomax_transductive.py"],
    "dgl/gcn": ["pytorch/gcn/train.py"],
    "dgl/gat": ["core/gat/train.py"],
    "dgl/gin": ["pytorch/gin/train.py"],
    "dgl/sage_full": ["pytorch/graphsage/train_full.py"],
    "dgl/sage_sampled": ["pytorch/graphsage/node_classification.py"],
    "dgl/rgcn": ["pytorch/rgcn/entity.py"],
    "dgl/rgcn_hetero": ["pytorch/rgcn-hetero/entity_classify.py -d aifb --n-bases 2", "pytorch/rgcn-hetero/model.py"],
}
# Upstream's examples for Lightning all need a GPU.
LIGHTNING = "own/lightning"


def fetch(folder: Path, clones: dict[str, Path]) -> None:
    shutil.copytree(Path(__file__).with_name("project"), folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(Path(__file__).parents[1] / "planted" / "trials.py", folder)
    for name, files in EXAMPLES.items():
        library = name.partition("/")[0]
        for file in (line.split()[0] for line in files):
            command = ["git", "-C", str(clones[library]), "show", f"{_TAGS[library]}:examples/{file}"]
            path = folder / f"{library}_examples" / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(capture(command, f"{clones[library]} lacks examples/{file}"), encoding="utf-8")


def words_of(name: str) -> list[str]:
    """For `start.py`."""
    return ["under_lightning.py"] if name == LIGHTNING else shlex.split(f"{name[:3]}_examples/{EXAMPLES[name][0]}")


def script_of(name: str, folder: Path) -> Script:
    return read_script(shlex.join(["start.py", *words_of(name)]), folder)


def imports_for(names: list[str], has_lightning: bool) -> list[str]:
    libraries = {
        "pyg": ["torch_geometric"],
        "own": ["torch_geometric", "pytorch_lightning"],
        "dgl": ["dgl.nn", "dgl.data"],
    }
    extras = ["sklearn.metrics", "sklearn.model_selection", "torchmetrics"] * has_lightning
    return [
        "torch",
        *dict.fromkeys(module for name in names for module in libraries[name[:3]]),
        *extras,
        "torch._dynamo",
    ]
