#!/usr/bin/env bash
# Asks SmolLM2-1.7B-Instruct about the crate's own output.
#   quiz.sh [SEED]
# Needs micromamba. It installs PyTorch under $DATELINE_CACHE, and downloads 3.4 GB of model.
set -euo pipefail
cd "$(dirname "$0")/.."
env=${DATELINE_CACHE:-$HOME/.cache/dateline}/quiz
[ -x "$env/bin/python" ] || micromamba create -q -y -p "$env" -c conda-forge python=3.12 pytorch-cpu transformers
cargo run --quiet -p dateline-live --bin field -- quiz "${1:-2027}" | "$env/bin/python" scripts/quiz.py
