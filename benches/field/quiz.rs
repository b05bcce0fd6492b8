//! Asks the model about the date, with and without our help. Its replies go to standard error.

use dateline::wire::Wire;
use dateline::{FixedClock, PromptBuilder, Section, Session};
use jiff::ToSpan;
use jiff::civil::{Date, Weekday, date};
use serde_json::json;

use crate::server::Server;
use crate::workload::CHAT;

const IDENTITY: &str = "You are a helpful assistant.";
const QUESTIONS: [&str; 3] = [
    "What is today's date?",
    "What day of the week is it today?",
    "What is the date next Tuesday?",
];

pub fn run(server: &Server) {
    // No Mondays, on which "next Tuesday" has two readings.
    let days = date(2026, 10, 17).series(37.days()).filter(|day| day.weekday() != Weekday::Monday);
    let days: Vec<_> = days.take(18).collect();
    println!("| Told | Today's date | The weekday | Next Tuesday |\n|---|--:|--:|--:|");
    for told in ["Nothing", "The default", "The default and the calendar"] {
        let mut right = [0; 3];
        for &today in &days {
            let replies = QUESTIONS.map(|question| ask(server, told, today, question));
            let tuesday = today.nth_weekday(1, Weekday::Tuesday).unwrap();
            let marks = [
                names(&replies[0], today),
                replies[1].contains(&today.strftime("%A").to_string()),
                names(&replies[2], tuesday),
            ];
            for ((count, mark), reply) in right.iter_mut().zip(marks).zip(replies) {
                *count += usize::from(mark);
                eprintln!("{told}, {}: {mark}: {reply:?}", today.strftime("%a %F"));
            }
        }
        println!(
            "| {told} | {} |",
            right.map(|count| format!("{count} of {}", days.len())).join(" | ")
        );
    }
}

fn ask(server: &Server, told: &str, today: Date, question: &str) -> String {
    let mut body = json!({"temperature": 0, "max_tokens": 40});
    let mut history = vec![CHAT.user(question)];
    if told == "Nothing" {
        body["messages"] = json!([CHAT.message("system", IDENTITY), history[0]]);
    } else {
        let clock = FixedClock::new(today.at(12, 0, 0, 0).in_tz("Europe/Berlin").unwrap());
        let mut prompt = PromptBuilder::new(clock).instructions("identity", IDENTITY);
        if told.ends_with("calendar") {
            prompt = prompt.section(Section::calendar());
        }
        let request = Wire::new(CHAT.0).request(
            &prompt.build().unwrap(),
            &mut Session::new(),
            &mut history,
            &body,
        );
        body = json!(request.unwrap());
    }
    server.chat(&body)["choices"][0]["message"]["content"].as_str().unwrap().to_owned()
}

/// Whether a reply holds a date, with its year.
fn names(reply: &str, day: Date) -> bool {
    let plain = ["st,", "nd,", "rd,", "th,"]
        .iter()
        .fold(reply.to_owned(), |text, end| text.replace(end, ","));
    ["%F", "%B %-d, %Y", " %-d %B %Y"]
        .iter()
        .any(|form| plain.contains(&day.strftime(form).to_string()))
}
