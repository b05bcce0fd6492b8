//! Logs as people save them, and those that cannot be read.

use dateline::check::{Audit, Cause};
use dateline::wire::Api::Anthropic;
use serde_json::{Value, json};

use super::{audit, causes, turns};

type Change<'a> = &'a dyn Fn(&Value) -> Value;

/// Four entries, of which the third has expired.
fn entries() -> Vec<Value> {
    let calls = turns(Anthropic, |turn, call| {
        call.second += 900 * u64::from(turn >= 2);
        call.read *= u64::from(turn != 2);
    });
    calls.iter().map(|call| call.entry(true)).collect()
}

fn lines(entries: &[Value]) -> String {
    entries.iter().map(|entry| entry.to_string() + "\n").collect()
}

#[test]
fn every_layout_gives_the_same_audit() {
    let (clean, entries) = (audit(&lines(&entries())).1, entries());
    let pretty: String =
        entries.iter().map(|entry| serde_json::to_string_pretty(entry).unwrap() + "\n").collect();
    let third = pretty.lines().enumerate().filter(|(_, line)| *line == "{").nth(2).unwrap().0 + 1;
    for (log, line) in [
        (lines(&entries), 3),
        (format!("\u{feff}\r\n{}", lines(&entries).replace('\n', " \r\n\r\n")), 6),
        (json!(entries).to_string(), 1),
        (pretty, third as u64),
        (
            lines(&entries)
                .replace("\"request\"", "\"Request\"")
                .replace("\"anthropic\"", "\" Anthropic\""),
            3,
        ),
        (
            lines(&entries)
                .replace("\"api\"", &format!("\"padding\":\"{}\",\"api\"", "x".repeat(1 << 20))),
            3,
        ),
    ] {
        assert_eq!(causes(&log), [(line, Cause::Expired)]);
        assert_eq!(audit(&log).1.summary(), clean.summary());
    }
}

#[test]
fn every_form_of_a_field_gives_the_same_audit() {
    let events = |response: &Value| json!([{"type": "message_start", "message": response}, {"type": "message_delta", "usage": {"input_tokens": null}}]);
    let stream = |response: &Value| {
        let events = events(response);
        let half_a_character = r#"{"delta": {"text": "\ud83d"}}"#;
        format!(
            "event: message_start\r\ndata: {}\r\n\r\ndata:{half_a_character}\n\ndata: {}\n\ndata: [DONE]\n",
            events[0], events[1]
        )
    };
    let changes: [(&str, Change<'_>); 7] = [
        ("request", &|request| request.to_string().into()),
        ("response", &|response| response.to_string().into()),
        ("response", &events),
        ("response", &|response| stream(response).into()),
        ("timestamp", &|second| format!("{second}").into()),
        ("timestamp", &|second| (second.as_f64().unwrap() + 0.25).into()),
        ("timestamp", &|second| {
            jiff::Timestamp::from_second(second.as_i64().unwrap()).unwrap().to_string().into()
        }),
    ];
    let (found, clean) = audit(&lines(&entries()));
    for (key, change) in changes {
        let mut entries = entries();
        for entry in &mut entries {
            entry[key] = change(&entry[key]);
        }
        let (again, read) = audit(&lines(&entries));
        assert_eq!((&again, read.summary()), (&found, clean.summary()), "{key}");
    }
    let lone_surrogate = lines(&entries()).replace("\"usage\"", r#""text":"\ud83d","usage""#);
    assert_eq!(audit(&lone_surrogate).1.summary(), clean.summary());
}

#[test]
fn what_cannot_be_read_ends_the_log_with_its_line_and_its_cause() {
    let with = |key: &str, value: Value| {
        let mut entry = entries().remove(1);
        entry[key] = value;
        entry.to_string()
    };
    for (bad, expected) in [
        ("{".to_owned(), "EOF"),
        ("\"private\"".into(), "not a JSON object"),
        ("{\"private\" 1}".into(), "expected `:`"),
        (r#"{"request": {"contents": []}}"#.into(), "no list of"),
        (with("timestamp", json!(1_792_663_200_000_u64)), "not milliseconds"),
        (with("timestamp", json!("2026-10-22 10:00")), "with Z or an offset"),
        (with("api", json!("openai")), "unknown API"),
        (with("conversation", json!(["private"])), "must be text"),
        (
            with("response", json!({"status_code": 200, "body": {"usage": "private"}})),
            "no usage, no error",
        ),
        (
            with("response", json!(format!("{{\"x\": [{}0]}}", "0,".repeat(2_000_000)))),
            "2,000,000 values",
        ),
        (with("response", json!("private")), "not an object"),
        (with("response", json!({"usage": {"prompt_tokens": 9}})), "that of openai-chat"),
    ] {
        let log = format!("{}\n{bad}", lines(&entries()[..1]));
        let outcomes: Vec<_> = Audit::new(Anthropic).read_log(log.as_bytes()).collect();
        let [Ok(_), Err(error)] = &outcomes[..] else { panic!("{bad}") };
        let message = error.to_string();
        assert!(
            message.starts_with("line 3: ")
                && message.contains(expected)
                && !message.contains("private"),
            "{message}"
        );
    }
    let cut_off = format!("[{}", entries()[0]);
    let last = Audit::new(Anthropic).read_log(cut_off.as_bytes()).last().unwrap();
    assert!(last.unwrap_err().to_string().contains("ends inside its array"));
}

#[test]
fn a_number_may_lie_across_the_end_of_the_buffer() {
    let (head, tail) = (
        r#"{"request":{"messages":[{"role":"user","content":""#,
        r#""}]},"response":{"id":"a","x":-0.25e+1}}"#,
    );
    for overhang in 1..12 {
        let words = "x".repeat((1 << 20) + overhang - head.len() - tail.len());
        assert_eq!(audit(&[head, &words, tail].concat()).1.summary().requests, 1);
    }
}
