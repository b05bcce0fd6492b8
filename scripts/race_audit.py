#!/usr/bin/env python3
"""Time `explain` beside promptcachelint on one made-up log, and at ten times the requests.

    race_audit.py PATH_TO_EXPLAIN

Run it with the Python of scripts/python_env.sh, which has promptcachelint. It needs 3 GB of
temporary space.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
WORDS = 'fn let mut = Vec<String> if a < b { } return Ok(()); "text" self.name the build fails when\n'.split(" ")
MARKER = {"cache_control": {"type": "ephemeral"}}


def exchanges(conversations: int, turns: int, interleaved: bool) -> Iterator[tuple[int, Json, Json]]:
    """A healthy coding agent's tool loops: (conversation, request, usage)."""
    rng = random.Random(7)

    def text(words: int) -> str:
        return " ".join(rng.choices(WORDS, k=words))

    system = [{"type": "text", "text": text(3000), **MARKER}]
    schema = {"type": "object", "properties": {"path": {"type": "string"}}}
    tools = [{"name": f"tool{n}", "description": text(60), "input_schema": schema} for n in range(12)]
    histories: list[list[Json]] = [[] for _ in range(conversations)]
    order = [(number, turn) for number in range(conversations) for turn in range(turns)]
    for number, turn in sorted(order, key=lambda pair: pair[1]) if interleaved else order:
        history, call = histories[number], f"call_{number}_{turn}"
        part: Json = {"type": "text", "text": text(30)}
        if history:
            use = {"type": "tool_use", "id": call, "name": "tool1", "input": {"path": f"src/{turn}.rs"}}
            history.append({"role": "assistant", "content": [{"type": "text", "text": text(12)}, use]})
            part = {"type": "tool_result", "tool_use_id": call, "content": text(100)}
        marked = {"role": "user", "content": [{**part, **MARKER}]}
        body = {"model": "claude-opus-5-5", "max_tokens": 1024, "tools": tools, "system": system}
        read = 5000 + 200 * turn if turn or number else 0
        written = 5200 + 200 * turn - read
        usage = {"input_tokens": 3, "cache_read_input_tokens": read, "cache_creation_input_tokens": written}
        yield number, {**body, "messages": [*history, marked]}, usage
        history.append({"role": "user", "content": [part]})


def write(path: Path, conversations: int, turns: int, interleaved: bool = False, for_peer: bool = False) -> Path:
    with path.open("w") as log:
        for index, (number, request, usage) in enumerate(exchanges(conversations, turns, interleaved)):
            at = 1_792_663_200 + index * (0.2 if interleaved else 5)
            entry: Json = {"timestamp": at, "request": request, "response": {"usage": usage}}
            if for_peer:
                counts = dict(zip(("input_tokens", "cache_read", "cache_write"), usage.values(), strict=True))
                entry = {"provider": "anthropic", "at": at, "body": request, "usage": counts}
                entry |= {"model": request["model"], "session_id": str(number)}
            print(json.dumps(entry, separators=(",", ":")), file=log)
    return path


def run(*command: str | Path) -> tuple[float, float]:
    """Seconds, and the peak of resident megabytes as GNU time reports it."""
    start = time.perf_counter()
    timed = ["/usr/bin/time", "-f", "%M", *command]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000


def report(what: str, log: Path, runs: list[tuple[float, float]]) -> None:
    seconds, megabytes = (statistics.median(column) for column in zip(*runs, strict=True))
    print(f"| {what} | {os.path.getsize(log) / 1e6:,.0f} MB | {seconds:.2f} s | {megabytes:.0f} MB |")


def main() -> None:
    (explain,), peer = sys.argv[1:], Path(sys.executable).parent / "promptcachelint"
    print("| Tool and log | Size | Time | Memory |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = write(Path(folder, "ours"), 1, 500), write(Path(folder, "theirs"), 1, 500, for_peer=True)
        rounds = [(run(explain, ours), run(peer, "report", theirs)) for _ in range(3)]
        report("`explain`, 500 requests", ours, [pair[0] for pair in rounds])
        report("promptcachelint, the same requests", theirs, [pair[1] for pair in rounds])
        for what, shape in {
            "ten such loops": (10, 500, False),
            "100 conversations of 20 requests, interleaved": (100, 20, True),
            "1,000 such conversations": (1000, 20, True),
        }.items():
            write(ours, *shape)
            report(f"`explain`, {what}", ours, [run(explain, ours) for _ in range(3)])


if __name__ == "__main__":
    main()
