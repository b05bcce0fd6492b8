#!/usr/bin/env bash
# Runs a command while llama.cpp serves a small model on loopback, at $DATELINE_LLAMA_URL.
#   with_llama.sh one-layer|135M COMMAND...
# `one-layer` talks nonsense, but gives the same token counts far sooner. The server and the models
# are installed on first use, under $DATELINE_CACHE (default ~/.cache/dateline).
set -euo pipefail
model=${1:?usage: with_llama.sh one-layer|135M COMMAND...}
shift
dir=${DATELINE_CACHE:-$HOME/.cache/dateline}/llama
"$(dirname "$0")/local_model.sh" "$dir" >/dev/null
[ "$model" = one-layer ] || model=SmolLM2-$model-Instruct

port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
export DATELINE_LLAMA_URL=http://127.0.0.1:$port
# One slot and no second-level cache, so that a request can reuse only the one before it.
MKL_NUM_THREADS=1 "$dir/env/bin/llama-server" -m "$dir/$model.gguf" --host 127.0.0.1 --port "$port" \
  -t 1 -tb 1 -np 1 -c 8192 --cache-ram 0 -ctk f32 -ctv f32 --offline >"$dir/server-$port.log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null; rm -f "$dir/server-$port.log"' EXIT

if ! curl -fs --retry 60 --retry-delay 1 --retry-all-errors "$DATELINE_LLAMA_URL/health" >/dev/null; then
  tail "$dir/server-$port.log" >&2
  exit 1
fi
"$@"
