#!/usr/bin/env bash
# Runs the README's example in new crates outside the checkout: one that depends on the packaged
# crate, and one on the last commit by its git URL and without default features.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$root/target/consumers

rm -f "$CARGO_TARGET_DIR"/package/*.crate
cargo package --quiet --allow-dirty
tar -xzf "$CARGO_TARGET_DIR"/package/dateline-*.crate -C "$work"

try() {
  cargo new --quiet --vcs none "$work/$1"
  cd "$work/$1"
  cargo add --quiet dateline "${@:2}"
  "$root/scripts/readme_example.sh" >src/main.rs
  cargo run --quiet | grep "Current date: "
}
try from-package --path "$work"/dateline-*/
cargo install --quiet --debug --root "$work" --path "$work"/dateline-*/ --example explain
"$work/bin/explain" --json <(head -2 "$root/examples/sample-log.jsonl") | grep '"requests":2'
try from-git --git "file://$root" --no-default-features

tree=$(cargo tree)
if grep chrono <<<"$tree"; then
  echo "chrono is in the tree without default features" >&2
  exit 1
fi
