#!/usr/bin/env bash
# Counts the prompt tokens that a real llama.cpp processes under each way to tell the date and the
# rest of the context, and redraws docs/tokens.svg.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/with_llama.sh one-layer cargo run --quiet -p dateline-live --bin field -- replay target/tokens.json
"$(scripts/python_env.sh)/python" scripts/plot_tokens.py target/tokens.json docs/tokens.svg
