#!/usr/bin/env bash
# Runs the chat against $DATELINE_LLAMA_URL: a turn, a server error, and a resumed next day.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for api in openai-chat anthropic; do
  chat() {
    cargo run --quiet -p dateline-live -- "$DATELINE_LLAMA_URL$1" local \
      --api $api --max-tokens 8 --save "$work/$api.json" 2>&1
  }
  chat /v1 <<<"What is the date?" | grep "tokens cached"
  chat /nowhere <<<"Lost words" | grep "the server answered 404"
  chat /v1 <<<$'/skip 1d\nWhat is the date?' | grep -E "\[[1-9][0-9]+ tokens cached"
  [ "$(grep -o "Current date: " "$work/$api.json" | wc -l)" -ge 2 ]
  [ "$(grep -c "Lost words" "$work/$api.json")" = 0 ]
done
