#!/usr/bin/env python3
"""Put the cases on standard input to a small model, and print how many it gets right.

Each reply goes to standard error. scripts/quiz.sh makes the cases and installs what this needs.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
BATCH = 24


def holds(reply: str, text: str) -> bool:
    """Whether the reply has these words, commas and the endings of ordinals aside."""
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)( of)?\b|,", "", reply.lower())
    return re.search(rf"(?<!\w){re.escape(text.lower())}(?!\d)", plain) is not None


def is_right(case: dict[str, Any], reply: str) -> bool:
    has_all = all(any(holds(reply, text) for text in spellings) for spellings in case["right"])
    return has_all and not any(holds(reply, text) for text in case["wrong"])


def replies(cases: list[dict[str, Any]]) -> Iterator[str]:
    """Greedy replies. They are made in batches, since reading the weights is what takes the time."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16)
    for start in range(0, len(cases), BATCH):
        chats = [case["messages"] for case in cases[start : start + BATCH]]
        prompts = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt", return_dict=True
        )
        tokens = model.generate(**prompts, max_new_tokens=32, do_sample=False)
        yield from tokenizer.batch_decode(tokens[:, prompts["input_ids"].shape[1] :], skip_special_tokens=True)


def main() -> None:
    cases = sorted((json.loads(line) for line in sys.stdin), key=lambda case: case["topic"])
    asked = Counter(case["topic"] for case in cases)
    right: Counter[str] = Counter()
    for case, reply in zip(cases, replies(cases), strict=True):
        right[case["topic"]] += is_right(case, reply)
        print(case["topic"], is_right(case, reply), repr(reply), case["right"], file=sys.stderr)
    print("| Question | Right |\n|---|--:|")
    for topic, count in asked.items():
        print(f"| {topic} | {right[topic]} of {count} |")


if __name__ == "__main__":
    main()
