"""conda's settings that say where channels are, from the files and variables that it reads."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.runner import yaml_files
from gnnrepro.runner.processes import redact
from gnnrepro.runner.stacks.recipe import Recipe
from gnnrepro.runner.text_files import read_typed

_PUBLIC = "https://conda.anaconda.org/"
_MAPS = ("custom_channels", "custom_multichannels", "mirrored_channels")


@dataclass
class Condarc:
    alias: str = ""
    channels: list[str] = field(default_factory=list)
    places: dict[str, list[str]] = field(default_factory=dict)  # Links, by the name of a channel.

    def links_of(self, channel: str) -> list[str]:
        """Where to ask for a channel. With no setting for it, that is the channel as it was given."""
        name = channel.removeprefix(_PUBLIC).rstrip("/")
        if "://" in name or os.path.isabs(name):
            return [channel]
        # `dglteam` also places `dglteam/label/cu121`.
        if start := max((key for key in self.places if f"{name}/".startswith(f"{key}/")), key=len, default=""):
            return [self._aliased(place) + name.removeprefix(start) for place in self.places[start]]
        listed = (link.rstrip("/") for link in self.channels if "://" in link)
        mirror = next((link for link in listed if link.endswith(f"/{name}")), "")
        return [mirror or (self._aliased(name) if self.alias else channel)]

    def _aliased(self, name: str) -> str:
        return name if "://" in name or not self.alias else f"{self.alias.rstrip('/')}/{name}"


def read_condarc() -> Condarc:
    found = Condarc()
    for path in _files():
        data = yaml_files.parse_yaml(read_typed(path), path) or {}
        if not isinstance(data, dict):
            raise BadInput(f"{path}: expected `key: value` lines")
        _take_in(yaml_files.mapping(data, [key.lower() for key in data], str(path)), str(path), found)
    found.alias = os.environ.get("CONDA_CHANNEL_ALIAS") or found.alias
    found.channels[:0] = filter(None, map(str.strip, os.environ.get("CONDA_CHANNELS", "").split(",")))
    return found


def with_users_channels(recipe: Recipe) -> Recipe:
    """conda searches the channels of .condarc after those of a file."""
    added = [] if recipe.skips_condarc_channels else read_condarc().channels
    channels = dict.fromkeys([*recipe.channels, *(name for name in added if name not in ("defaults", "nodefaults"))])
    return replace(recipe, channels=tuple(channels))


def sources_beyond(recipe: Recipe, configured: Recipe) -> list[str]:
    """All that this machine adds to the recipe's own channels, for the cache's key."""
    settings = read_condarc()
    found = (link for channel in configured.channels for link in settings.links_of(channel))
    return [redact(link) for link in found if link not in recipe.channels]


def _take_in(data: dict[str, object], where: str, found: Condarc) -> None:
    def listed(value: object, key: str) -> list[str]:
        texts = yaml_files.texts(value if isinstance(value, list) else [value], where, key)
        return [os.path.expandvars(text).rstrip("/") for text in texts]

    if "channel_alias" in data:
        found.alias = os.path.expandvars(yaml_files.text(data["channel_alias"], where, "channel_alias"))
    found.channels[:0] = listed(data.get("channels", []), "channels")
    for key in _MAPS:
        table = data.get(key, {})
        if not isinstance(table, dict):
            raise BadInput(f"{yaml_files.place(where, table)}: `{key}` needs `channel: link` lines")
        for name, value in table.items():
            places = [f"{link}/{name}" if key == "custom_channels" else link for link in listed(value, key)]
            found.places[name] = places[:1] if key == "mirrored_channels" else places


def _files() -> list[Path]:
    """A later one overrules an earlier one."""
    get = os.environ.get
    root = get("CONDA_ROOT") or (os.path.dirname(os.path.dirname(get("CONDA_EXE", ""))) or get("MAMBA_ROOT_PREFIX"))
    system = ["C:/ProgramData/conda"] if os.name == "nt" else ["/etc/conda", "/var/lib/conda"]
    configs = [f"{folder}/conda" for folder in (get("XDG_CONFIG_HOME"), "~/.config") if folder]
    names = (".condarc", "condarc", "condarc.d")
    places = [
        *(f"{folder}/{name}" for folder in filter(None, [*system, root, *configs, "~/.conda"]) for name in names),
        *("~/.condarc", "~/.mambarc"),
        *(f"{folder}/{name}" for folder in filter(None, [get("CONDA_PREFIX")]) for name in names),
        *filter(None, [get("CONDARC"), get("MAMBARC")]),
    ]
    paths = (Path(os.path.expanduser(place)) for place in places)
    files = (file for path in paths for file in (sorted(path.glob("*.y*ml")) if os.path.isdir(path) else [path]))
    return list(filter(os.path.isfile, files))
