"""Writes docs/graphs.md and its pictures from fixtures/graphs.json."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader

from gnnrepro.model.files import write_text
from gnnrepro.model.graph_fixtures import as_literal, graph_fixtures
from gnnrepro.runner.site.pictures import draw

HEAD = """# Named graphs

These graphs are data in [fixtures/graphs.json](../fixtures/graphs.json). `@given_graphs` and `@given_hetero_graphs` try
the small ones before any generated graph, every entry of [the table](properties.md) is tried on its own set, and a test
takes one with `named_graph("one edge")`. An exported script holds the graph itself. A dashed node has no edge.

To add one, give it a name and a `for` in that file, and run `python docs/draw_graphs.py`, which writes this page.
Changing one changes the input of released tests.

| Name | What it is for | Graph |
|---|---|---|
"""
# With a background of its own, since the page may be dark.
STYLE = """<style>
svg { background: #fff }
path { fill: none; stroke: #555; stroke-width: 1.3 }
polygon { fill: #555 }
circle { fill: #e3eefb; stroke: #1d5fa8; stroke-width: 1.3 }
.isolated { fill: #fff; stroke-dasharray: 3 3 }
text { font: 12px sans-serif; text-anchor: middle; dominant-baseline: central }
.relation { stroke: #fff; stroke-width: 4; font-style: italic; paint-order: stroke }
</style>"""


def drawing_of(name):
    fields = graph_fixtures()[name]
    if "destinations" in fields:
        sides = {"from": fields["num_nodes"], "to": fields["destinations"]}
        return draw(f"HeteroGraph({sides}, {{('from', '', 'to'): {fields['edges']}}})")
    if "copies" in fields:
        return draw(f"Graph({fields['num_nodes']}, {fields['edges'] * fields['copies']})")
    return draw(as_literal(name))


def files():
    """By their paths in docs/."""
    templates = Environment(loader=PackageLoader("gnnrepro.runner.site"), autoescape=True, trim_blocks=True)
    figure = templates.get_template("drawing.html").module.figure
    found = {"graphs.md": HEAD}
    for name, fields in graph_fixtures().items():
        drawing, path = drawing_of(name), f"graphs/{re.sub(r'[^a-z]+', '-', name)}.svg"
        size, shapes = re.search(r"<svg [^>]*( width=[^>]*)>(.*</svg>)", figure(drawing), re.DOTALL).groups()
        shapes = re.sub(r"\n\s+", "\n", shapes)
        found[path] = f'<svg xmlns="http://www.w3.org/2000/svg"{size}>\n{STYLE}{shapes}\n'
        found["graphs.md"] += f"| {name} | {fields['for']} | ![{drawing.caption}]({path}) |\n"
    return found


if __name__ == "__main__":
    for path, text in files().items():
        write_text(Path(__file__).parent / path, text)
