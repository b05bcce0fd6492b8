#!/usr/bin/env bash
# Measures each way to tell the date against a real llama.cpp, and redraws docs/tokens.svg.
#   field.sh         prompt tokens processed
#   field.sh quiz    what the 360M model answers
set -euo pipefail
cd "$(dirname "$0")/.."
bench=(cargo bench --quiet --bench field --)
if [ "${1:-}" = quiz ]; then
  exec scripts/with_llama.sh 360M "${bench[@]}" quiz
fi
scripts/with_llama.sh one-layer "${bench[@]}" target/tokens.json
"$(scripts/python_env.sh)/python" scripts/plot_tokens.py target/tokens.json docs/tokens.svg
