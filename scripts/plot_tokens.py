#!/usr/bin/env python3
"""Draw the chat's prompt tokens per turn: plot_tokens.py TOKENS.json OUT.svg"""

import json
import sys
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

# Name, colour, dashes and width. Pinned and the frozen date would hide behind the default and the floor.
LINES = [
    ("By hand: timestamp at the top", "#cc79a7", "-", 1.4),
    ("Prefix, at its top", "#d55e00", "-", 1.4),
    ("Prefix, at its end", "#e69f00", "--", 1.4),
    ("By hand: block not kept", "#56b4e9", "-", 1.4),
    ("Turn, WithTime", "#009e73", "--", 1.4),
    ("Turn (the default)", "#0047ab", "-", 2.8),
    ("No date (the floor)", "#222222", ":", 1.4),
]


def draw(tokens: dict[str, list[int]]) -> Figure:
    figure = Figure(figsize=(9, 4), layout="constrained")
    axes = figure.subplots()
    for name, colour, dashes, width in LINES:
        counts = tokens[name]
        label = f"{name}: {sum(counts):,}"
        axes.plot(range(1, len(counts) + 1), counts, dashes, color=colour, linewidth=width, label=label)
    axes.set_yscale("log")
    ticks = [50, 100, 200, 500, 1000, 2000]
    axes.set_yticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.yaxis.set_minor_locator(NullLocator())
    axes.set_xticks([1, 6, 11, 16, 20], ["1", "6", "11\nmidnight", "16", "20"])
    axes.set(xlabel="Turn", ylabel="Prompt tokens processed (log scale)")
    axes.set_title("What llama.cpp's cache could not serve, in a chat across midnight", loc="left")
    axes.grid(axis="y", color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False, title="Tokens in all", alignment="left")
    return figure


def main() -> None:
    source, target = sys.argv[1:]
    rcParams["svg.hashsalt"] = "dateline"  # the same counts give the same file
    tokens = json.loads(Path(source).read_text())["A chat of 20 turns"]
    draw(tokens).savefig(target, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
