"""Where pip packages come from: the stack's own lines first, then uv's settings, then pip's."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.utils import canonicalize_name

from gnnrepro.model.errors import BadInput
from gnnrepro.runner.processes import redact
from gnnrepro.runner.stacks.pip_config import pip_settings
from gnnrepro.runner.stacks.recipe import Recipe
from gnnrepro.runner.stacks.uv_config import uv_tables, uv_variables

MAIN, EXTRA, PAGE, NO_INDEX = "--index-url", "--extra-index-url", "--find-links", "--no-index"


def links(options: Iterable[str], *kinds: str) -> list[str]:
    """The links of those kinds, in lines such as `--index-url LINK`."""
    parts = (option.partition(" ") for option in options)
    return [os.path.expandvars(link) for kind, _, link in parts if kind in kinds]


def located(link: str, folder: Path) -> str:
    """A path as a link, since uv runs in another folder."""
    return link if link.startswith("file:") or "://" in link else (folder / os.path.expanduser(link)).resolve().as_uri()


def page_in(index: str, package: str) -> str:
    """The line that offers one package of an index, and none of its others."""
    return f"{PAGE} {index.rstrip('/')}/{canonicalize_name(package)}/"


def options_of_uv_table(table: dict[str, Any], path: Path) -> list[str]:
    """From a uv.toml, or from `tool.uv` in a pyproject.toml."""
    try:
        named = [
            (PAGE if index.get("format") == "flat" else MAIN if index.get("default") else EXTRA, index["url"])
            for index in table.get("index", [])
            if not index.get("explicit")
        ]
        named += [(MAIN, table["index-url"])] if "index-url" in table else []
        named += [(kind, link) for kind in (EXTRA, PAGE) for link in table.get(kind[2:], [])]
        options = [f"{kind} {located(link, path.parent)}" for kind, link in named]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise BadInput(f"{path}: its indexes are not written as uv has them") from None
    return [*options, NO_INDEX] if table.get("no-index") else options


def options_of_uv() -> list[str]:
    """What uv finds for itself on this machine. The first main index counts."""
    variables = uv_variables()
    kinds = {"DEFAULT_INDEX": MAIN, "INDEX_URL": MAIN, "INDEX": EXTRA, "EXTRA_INDEX_URL": EXTRA, "FIND_LINKS": PAGE}
    options = [
        f"{kind} {located(re.sub(r'^[-.a-zA-Z0-9_]+=', '', link.strip()), Path.cwd())}"  # An index may have a name.
        for name, kind in kinds.items()
        for link in variables.get(f"UV_{name}", "").split("," if kind == PAGE else None)
        if link.strip()
    ]
    return [*options, *(option for path, table in uv_tables() for option in options_of_uv_table(table, path))]


def options_of_pip(prefix: Path | None = None) -> list[str]:
    """Nothing if uv has a main index of its own."""
    if links(options_of_uv(), MAIN):
        return []
    settings = pip_settings(prefix)
    listed = [(kind, link) for kind in (EXTRA, PAGE) for link in settings.get(kind[2:], "").split()]
    main = [(MAIN, settings["index-url"].strip())] if "index-url" in settings else []
    named = [(kind, located(link, Path.cwd())) for kind, link in [*main, *listed]]
    # pip only warns of a folder that is not there.
    options = [f"{kind} {link}" for kind, link in named if kind == MAIN or not _is_missing(link)]
    return [*options, NO_INDEX] if settings.get("no-index", "").lower() in ("1", "true", "yes", "on") else options


def _is_missing(link: str) -> bool:
    return link.startswith("file:") and not os.path.exists(url2pathname(urlsplit(link).path))


def with_pip_config(recipe: Recipe, *, mirror_only: bool = False) -> Recipe:
    """With the places that pip searches beside its main index. If it has no index at all, they are its mirror."""
    added = [option for option in options_of_pip() if not option.startswith(MAIN)]
    if (mirror_only or recipe.skips_pip_config) and NO_INDEX not in added:
        return recipe
    options = tuple(dict.fromkeys([*recipe.pip_options, *added]))
    return replace(recipe, pip_options=options, any_index=recipe.any_index or bool(links(added, EXTRA)))


def with_usual_index(recipe: Recipe) -> Recipe:
    """For what the stack's own index lacks: it is still asked first, and this machine's usual one after it."""
    kept = (option for option in recipe.pip_options if option != NO_INDEX or NO_INDEX in options_of_pip())
    return replace(recipe, pip_options=tuple(re.sub(f"^{MAIN}", EXTRA, option) for option in kept))


def main_index(recipe: Recipe) -> str:
    """Empty for the default one."""
    return next(iter(links([*recipe.pip_options, *options_of_uv(), *options_of_pip()], MAIN)), "")


def variables_for(recipe: Recipe) -> dict[str, str]:
    """What makes uv look where the recipe says. Its own variables would overrule a line in a file."""
    variables = {}
    if main := links([*recipe.pip_options, *options_of_pip()], MAIN):
        variables["UV_DEFAULT_INDEX"] = main[0]
    if "UV_FIND_LINKS" in uv_variables():
        variables["UV_FIND_LINKS"] = ",".join(links(options_of_uv(), PAGE))
    settings = pip_settings()
    for setting, name in (("trusted-host", "UV_INSECURE_HOST"), ("cert", "SSL_CERT_FILE"), ("proxy", "ALL_PROXY")):
        if setting in settings and name not in os.environ:
            variables[name] = os.path.expanduser(settings[setting].strip().replace("\n", " "))
    return variables


def sources_beyond(recipe: Recipe, configured: Recipe) -> list[str]:
    """All that this machine adds to the recipe's own lines, for the cache's key. A new password changes nothing."""
    options = [*map(os.path.expandvars, configured.pip_options), *links(options_of_pip(), MAIN), *options_of_uv()]
    settings = [f"{name}={value}" for name, value in uv_variables().items()] + [str(table) for _, table in uv_tables()]
    return [*(redact(option) for option in options if option not in recipe.pip_options), *map(redact, settings)]
