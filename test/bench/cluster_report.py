#!/usr/bin/env python3
"""The figures of cluster.py as a Markdown table, and as a chart.

Usage: test/bench/cluster_report.py FIGURES.json CHART.svg
"""

import json
import sys
from pathlib import Path
from xml.sax.saxutils import escape

ROW, LABELS, BARS, VALUES, TOP = 36, 310, 290, 60, 34
COLOURS = "#1f6feb", "#9aa4af"


def show(value):
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def table(figures):
    """figures has "managers", their names, and "medians": for each figure, a value for each of them."""
    heads = ["", *figures["managers"], *(["ratio"] if len(figures["managers"]) == 2 else [])]
    rows = [heads, ["---"] * len(heads)]
    for name, values in figures["medians"].items():
        ratio = [show(values[0] / values[1]) if values[1] else ""] if len(values) == 2 else []
        rows.append([name, *map(show, values), *ratio])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def bar(x, y, width, colour, label):
    return (f'<rect x="{x}" y="{y}" width="{width:.0f}" height="12" fill="{colour}"/>'
            f'<text x="{x + width + 5:.0f}" y="{y + 10}">{escape(label)}</text>')


def chart(figures):
    """Each figure has a scale of its own, on which its largest value fills the width."""
    width, height = LABELS + BARS + VALUES, TOP + ROW * len(figures["medians"])
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             'font-family="sans-serif" font-size="12" fill="#24292f">',
             f'<rect width="{width}" height="{height}" fill="#fff"/>']
    parts += [bar(LABELS + 120 * index, 8, 12, COLOURS[index], name) for index, name in enumerate(figures["managers"])]
    for row, (name, values) in enumerate(figures["medians"].items()):
        y = TOP + ROW * row
        parts.append(f'<text x="{LABELS - 10}" y="{y + 17}" text-anchor="end">{escape(name)}</text>')
        parts += [bar(LABELS, y + 14 * index, max(1, BARS * value / (max(values) or 1)), COLOURS[index], show(value))
                  for index, value in enumerate(values)]
    return "\n".join([*parts, "</svg>\n"])


def publish(figures, chart_file):
    chart_file.write_text(chart(figures))
    print(table(figures))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    publish(json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2]))
