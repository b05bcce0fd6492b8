#!/usr/bin/env python3
"""Draw the prompt tokens of a chat and of a coding day: plot_tokens.py TOKENS.json OUT.svg"""

import json
import sys
from pathlib import Path

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

# The benchmark's name for a strategy, its label, and its colour, dashes and width.
Line = tuple[str, str, str, str, float]
CHAT: list[Line] = [
    ("Prefix, at its top", "Date at the top of the system prompt", "#d55e00", "-", 1.4),
    ("Prefix, at its end", "Date at its end", "#e69f00", "--", 1.4),
    ("Turn (the default)", "dateline", "#0047ab", "-", 2.6),
    ("No date (the floor)", "No date", "#222222", ":", 1.4),
]
CODING_DAY: list[Line] = [
    ("The system prompt rebuilt on each change", "System prompt rebuilt on each change", "#d55e00", "-", 1.4),
    ("dateline", "dateline", "#0047ab", "-", 2.6),
    ("Each text once, with no tags (the floor)", "Each text once, with no tags", "#222222", ":", 1.4),
]


def draw_one(axes: Axes, title: str, lines: list[Line], tokens: dict[str, list[int]], midnight: int) -> None:
    for name, label, colour, dashes, width in lines:
        counts = tokens[name]
        requests = range(1, len(counts) + 1)
        axes.plot(requests, counts, dashes, color=colour, linewidth=width, label=f"{label}: {sum(counts):,}")
    axes.set_yscale("log")
    ticks = [50, 100, 200, 500, 1000, 2000, 5000]
    axes.set_yticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.yaxis.set_minor_locator(NullLocator())
    axes.set_xticks([1, midnight, len(counts)], ["request 1", "midnight", str(len(counts))])
    axes.set_title(title, loc="left")
    axes.grid(axis="y", color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", bbox_to_anchor=(0, -0.1), frameon=False, title="Tokens in all", alignment="left")


def draw(workloads: dict[str, dict[str, list[int]]]) -> Figure:
    figure = Figure(figsize=(9, 4.8), layout="constrained")
    chat, coding_day = figure.subplots(1, 2, sharey=True)
    draw_one(chat, "A chat", CHAT, workloads["A chat of 20 turns"], midnight=11)
    draw_one(coding_day, "A coding agent's day", CODING_DAY, workloads["A coding day"], midnight=22)
    chat.set_ylabel("Prompt tokens not cached (log scale)")
    return figure


def main() -> None:
    source, target = sys.argv[1:]
    rcParams["svg.hashsalt"] = "dateline"  # the same counts give the same file
    draw(json.loads(Path(source).read_text())).savefig(target, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
