#!/usr/bin/env bash
# Fuzzes the parsers. Needs nightly Rust and cargo-fuzz.
#   fuzz.sh [SECONDS_EACH [TARGET...]]
set -euo pipefail
cd "$(dirname "$0")/../fuzz"
seconds=${1:-180}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(blocks zone check log session wire)
for target in "${targets[@]}"; do
  mkdir -p "corpus/$target"
  # No sanitizer: the crate has no unsafe code.
  cargo +nightly fuzz run -s none "$target" "corpus/$target" "seeds/$target" -- \
    -dict=words.dict -max_len=4096 -timeout=5 -max_total_time="$seconds"
done
