//! Replays each workload under each strategy, and counts what the server had to process.

use dateline::Moment;
use jiff::ZonedDateTime;
use serde_json::{Map, Value, json};

use crate::coding_day;
use crate::server::Server;
use crate::strategy::{ALL, DEFAULT, Strategy, WITH_TIME};
use crate::workload::{self, Conversation};

struct Outcome {
    /// Prompt tokens processed, for each request.
    tokens: Vec<u64>,
    /// The same for the first request after midnight.
    midnight: Option<u64>,
    wrong_dates: usize,
}

/// Prints a table for each workload, and writes the tokens per turn to `path` as JSON.
pub fn run(server: &Server, path: &str) {
    let instructions = workload::instructions(server);
    let mut series = Map::new();
    for (title, conversations) in [
        ("A chat of 20 turns".to_owned(), workload::chat()),
        ("A tool loop of 66 requests".to_owned(), workload::tool_loop(66)),
        ("Ten new conversations".to_owned(), workload::new_conversations()),
    ] {
        println!(
            "\n### {title}\n\n| Where the date goes | All turns | Midnight turn | Wrong dates |\n|---|--:|--:|--:|"
        );
        let outcomes = ALL.map(|(name, strategy)| {
            let outcome = replay(server, strategy, &instructions, &conversations);
            let midnight = outcome.midnight.map_or("none".into(), |tokens| tokens.to_string());
            println!("| {name} | {} | {midnight} | {} |", outcome.total(), outcome.wrong_dates);
            series.entry(&title).or_insert(json!({}))[name] = json!(outcome.tokens);
            (strategy, outcome)
        });
        if series.len() == 1 {
            assert_targets(&outcomes);
        }
    }
    series.insert("A coding day".into(), coding_day::run(server, &instructions));
    std::fs::write(path, Value::from(series).to_string()).unwrap();
}

impl Outcome {
    fn total(&self) -> u64 {
        self.tokens.iter().sum()
    }
}

fn replay(
    server: &Server,
    strategy: Strategy,
    instructions: &str,
    all: &[Conversation],
) -> Outcome {
    let mut outcome = Outcome { tokens: Vec::new(), midnight: None, wrong_dates: 0 };
    let date = |now: &Moment| ZonedDateTime::from(now.clone()).date();
    server.forget();
    for conversation in all {
        for (turn, messages) in
            conversation.iter().zip(strategy.requests(instructions, conversation))
        {
            let usage = server.usage(&messages);
            outcome.tokens.push(usage.prompt - usage.cached);
            if date(&turn.now) != date(&conversation[0].now) {
                outcome.midnight.get_or_insert(usage.prompt - usage.cached);
            }
            outcome.wrong_dates += usize::from(!tells(&messages, date(&turn.now)));
        }
    }
    outcome
}

/// Whether the last date in a request is `today`.
fn tells(messages: &[Value], today: jiff::civil::Date) -> bool {
    let text = json!(messages).to_string();
    let last = ["Current date: ", "It's "].iter().filter_map(|opening| text.rfind(opening)).max();
    let wordings = ["Current date: %F", "It's %A, %-d %B %Y"];
    last.is_some_and(|at| {
        wordings.iter().any(|w| text[at..].starts_with(&today.strftime(w).to_string()))
    })
}

/// What the default promises, on the chat.
fn assert_targets(outcomes: &[(Strategy, Outcome)]) {
    let of = |wanted| &outcomes.iter().find(|(strategy, _)| *strategy == wanted).unwrap().1;
    let over_floor = |strategy| of(strategy).total() - of(Strategy::NoDate).total();
    assert!(of(DEFAULT).midnight.unwrap() * 10 <= of(Strategy::AtTheTop).midnight.unwrap());
    assert!(over_floor(DEFAULT) * 5 <= over_floor(Strategy::AtTheTop).min(over_floor(WITH_TIME)));
    assert_eq!(of(DEFAULT).wrong_dates, 0);
}
