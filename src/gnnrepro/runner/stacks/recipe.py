"""What to install in a stack (a recipe), and exactly what was installed (a lock)."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass

from gnnrepro.model.packages import package_name

# What the harness needs inside a stack.
TEST_TOOLS = ("pytest>=7.0", "pytest-xdist>=3.0", "hypothesis>=6.79", "packaging>=20")
# PyTorch's site has a build of each for every flavour.
TORCH_FAMILY = ("torch", "torchvision", "torchaudio")
FLAVOUR = r"cpu|cu\d+|rocm\d[\d.]*|xpu"


@dataclass(frozen=True)
class Lock:
    conda: tuple[str, ...] = ()  # name=version=build
    pip: tuple[str, ...] = ()  # name==version


@dataclass(frozen=True)
class Recipe:
    python: str
    conda: tuple[str, ...] = ()
    omit: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    cuda: str = ""
    floating: str = ""  # "releases" or "pre-releases": solved again each day.
    channels: tuple[str, ...] = ("conda-forge",)
    pip_options: tuple[str, ...] = ()  # Lines such as `--extra-index-url ...`; they may hold credentials.
    any_index: bool = False  # Take the best version from any index, as pip does, and not from the first that has one.
    flavour: str = ""  # Of a pip torch such as 2.3.1+cu121.
    prefer: Lock = Lock()  # Versions to keep where the requirements allow it.
    constraints: tuple[str, ...] = ()  # Limits on pip packages, should anything depend on them.
    editable: tuple[str, ...] = ()  # Folders of projects, each with any `[extras]` after it.
    sites: tuple[str, ...] = ()  # The roots of the wheel sites, once the links that told them are gone.
    skips_pip_config: bool = False  # uv and Poetry do not search pip's further indexes.
    skips_condarc_channels: bool = False  # The file says `nodefaults`.

    @property
    def digest(self) -> str:
        return digest_of({key: value for key, value in asdict(self).items() if value})


def digest_of(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:12]


def name_in(requirement: str) -> str:
    """The package that a pip requirement or a conda spec asks for."""
    return package_name(re.split(r"[^\w.-]", requirement.split("::")[-1].strip())[0])


def flavour_of(version: str) -> str:
    """`cu121` of `2.3.1+cu121`."""
    found = re.search(rf"\+({FLAVOUR})", version)
    return found[1] if found else ""


def split_extras(location: str) -> tuple[str, str]:
    """`.` and `[dev]` of `.[dev]`."""
    found = re.search(r"\[[^][/\\]*\]$", location)
    return (location[: found.start()], found[0]) if found else (location, "")
