"""What a conda spec says, read without the solver, so that a look-up starts at once."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from gnnrepro.model.packages import base_version, package_name

_SPEC = re.compile(r"([\w.-]+)\s*(==?(?=\d)|)([^=\s]*(?:(?<=[<>!~])=[^=\s]*)*)")
_SUBDIR = r"/(noarch|(linux|osx|win)-\w+)?/?$"
_NEWEST_CUDA_12 = "12.9"


def split_channel(spec: str) -> tuple[str, str]:
    """`pyg` and `pyg=2.5` of `pyg/linux-64::pyg=2.5`."""
    channel, _, rest = spec.strip().rpartition("::")
    return without_subdir(channel), rest


def without_subdir(channel: str) -> str:
    return re.sub(_SUBDIR, "", channel)


def versions_in(spec: str) -> tuple[str, str, str]:
    """The package, and either its one release or its range as pip would write it."""
    found = _SPEC.match(split_channel(spec)[1])
    package, equals, version = found.groups() if found else (spec, "", "")
    if re.fullmatch(r"\d[\w.+]*", version) and (equals == "==" or version.count(".") > 1):
        return package_name(package), release_in(version), ""
    try:  # To conda, `=2.3` is any 2.3.
        allowed = f"=={version.rstrip('.*')}.*" if version[:1].isdigit() else version
        return package_name(package), "", str(SpecifierSet(allowed))
    except InvalidSpecifier:
        return package_name(package), "", ""


def release_in(version: str) -> str:
    """DGL's own channel has versions such as `2.1.0.cu118` and `2.4.0.th23.cu121`."""
    return version if base_version(version) else re.sub(r"(?<=\d)\.?[^\d.].*|\.$", "", version)


def is_for_cuda(spec: str) -> bool:
    return bool(re.search(r"[= ].*(cuda|(?<![a-z])cu[\d*])", spec))


def cuda_of(specs: list[str]) -> str:
    """The newest driver that these specs could need, or nothing if they are for a CPU."""
    text = "\n".join(split_channel(spec)[1] for spec in specs).lower()
    if named := re.search(r"^(?:cudatoolkit|cuda-version|pytorch-cuda)[ =<>]+(\d+)(\.\d+)?", text, re.MULTILINE):
        return named[1] + (named[2] or ".9")
    if built_for := re.search(r"[= ][\w.*]*(?:cuda_?|[._*]cu)(\d\d)", text):
        return f"{built_for[1]}.9"
    return _NEWEST_CUDA_12 if re.search(r"^pytorch-gpu\b|[= ]\*?cu(da)?\*", text, re.MULTILINE) else ""


def makers_channels(pin: str) -> list[str]:
    """Where a build of PyTorch's, PyG's or DGL's own making lives. `conda list --export` does not say."""
    if re.search(r"=py\d+_torch_\d", pin):
        return ["pyg"]
    if label := re.match(r"dgl=[\d.]+\.(th\d+\.\w+|cu\d+)=", pin):
        return [f"dglteam/label/{label[1].replace('.', '_')}"]
    if built := re.match(r"pytorch=[^=]+=py3\.\d+_(cuda)?", pin):
        return ["pytorch", "nvidia"] if built[1] else ["pytorch"]
    return []
