#!/usr/bin/env bash
# Installs requirements.txt under $DATELINE_CACHE (default ~/.cache/dateline), and prints the bin folder.
set -euo pipefail
venv=${DATELINE_CACHE:-$HOME/.cache/dateline}/venv
[ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
"$venv/bin/pip" install -q --disable-pip-version-check -r "$(dirname "$0")/requirements.txt" >&2
echo "$venv/bin"
