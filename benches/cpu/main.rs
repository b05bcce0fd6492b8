//! CPU time of every public path, beside what users would write instead.
//!
//! `cargo bench --bench cpu [FILTER]` prints a Markdown table. Compare ratios, not times.

mod corpus;
mod prompt;
mod race;
mod time;

fn main() {
    let race = race::Race::start();
    time::run(&race);
    prompt::run(&race);
}
