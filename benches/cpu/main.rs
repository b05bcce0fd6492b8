//! CPU time of every public path, beside what users would write instead.
//!
//! `cargo bench --bench cpu [FILTER]` prints a Markdown table. Compare ratios, not times.

mod check;
mod corpus;
#[path = "../../tests/it/wire/dialect.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod dialect;
mod prompt;
mod race;
mod scale;
mod time;
mod wire;

fn main() {
    let race = race::Race::start();
    time::run(&race);
    prompt::run(&race);
    wire::run(&race);
    check::run(&race);
    scale::run(&race);
}
