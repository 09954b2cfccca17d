"""Gives tox an environment for each stack in matrix.yaml."""

from pathlib import Path

from tox.plugin import impl


@impl
def tox_extend_envs():
    try:
        import yaml
    except ImportError:  # tox loads this once before it has installed its `requires`.
        return []
    return list(yaml.load((Path(__file__).parent / "matrix.yaml").read_bytes(), yaml.BaseLoader)["stacks"])
