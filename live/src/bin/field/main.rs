//! What a real prefix cache and a real model make of each way to tell the date.
//!
//! `scripts/field.sh` runs the replays, and `scripts/quiz.sh` the questions.

mod coding_day;
#[path = "../../../../tests/it/wire/dialect.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod dialect;
mod quiz;
mod replay;
mod server;
mod strategy;
mod workload;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [mode, seed] if mode == "quiz" => quiz::print_cases(seed.parse().expect("a number")),
        [mode, path] if mode == "replay" => replay::run(&server::Server::from_env(), path),
        _ => panic!("usage: field quiz SEED | field replay TOKENS.json"),
    }
}
