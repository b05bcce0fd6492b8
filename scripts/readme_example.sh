#!/usr/bin/env bash
# Prints the README's Rust example.
exec awk '/^```rust/ { on = 1; next } on && /^```/ { exit } on' "$(dirname "$0")/../README.md"
