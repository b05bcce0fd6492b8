//! What a real prefix cache and a real model make of each way to tell the date.
//!
//! `scripts/field.sh` runs the replays, and `scripts/field.sh quiz` the questions.

#[path = "../../tests/it/wire/dialect.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod dialect;
mod quiz;
mod replay;
mod server;
mod strategy;
mod workload;

fn main() {
    let server = server::Server::from_env();
    match std::env::args().nth(1).as_deref() {
        Some("quiz") => quiz::run(&server),
        path => replay::run(&server, path.expect("a file for the tokens per turn")),
    }
}
