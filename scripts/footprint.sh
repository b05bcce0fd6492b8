#!/usr/bin/env bash
# Prints the cold release build time of small programs, and what they add to a stripped binary.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_PROFILE_RELEASE_STRIP=true
cargo new --quiet --vcs none "$work/probe"
cd "$work/probe"
cargo build --quiet --release
empty=$(wc -c <target/release/probe)

measure() {
  cargo add --quiet dateline --path "$root" "${@:2}"
  cargo fetch --quiet
  rm -rf target
  SECONDS=0
  cargo build --quiet --release
  echo "| $1 | $SECONDS s | $((($(wc -c <target/release/probe) - empty) / 1000)) KB |"
}
echo "| Program | Cold build | Added size |"
echo "|---|--:|--:|"
"$root/scripts/readme_example.sh" >src/main.rs
measure "The README's example, no default features" --no-default-features
measure "The README's example" --default-features

cargo add --quiet serde_json
cat >src/main.rs <<'RUST'
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let api = std::env::args().collect::<String>().parse()?;
    let prompt = dateline::PromptBuilder::new(dateline::SystemClock::local()?).build()?;
    let (mut history, params) = serde_json::from_reader(std::io::stdin())?;
    let wire = dateline::wire::Wire::new(api);
    let request = wire.request(&prompt, &mut Default::default(), &mut history, &params)?;
    let body = serde_json::to_string(&request)?;
    dateline::check::assert_extends(api, &body, &body);
    Ok(())
}
RUST
measure "A request and a check" --default-features
