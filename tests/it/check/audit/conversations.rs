//! Forks, rewinds, failures, and what is reported across conversations.

use dateline::check::Cause;
use dateline::wire::Api::{Anthropic, OpenAiResponses};
use serde_json::json;

use super::{Call, START, audit, causes, log, turns};
use crate::support::context;
use crate::wire::dialect::APIS;

/// Half a minute apart, without responses.
fn spaced(calls: impl IntoIterator<Item = Call>) -> String {
    let calls: Vec<_> =
        (0..).zip(calls).map(|(n, call)| Call { second: START + 30 * n, ..call }).collect();
    log(&calls, false)
}

#[test]
fn forks_and_rewinds_are_no_finding_and_a_break_in_a_fork_is_its_own() {
    for api in APIS {
        let main = turns(api, |_, _| {});
        let fork = turns(api, |turn, call| {
            let own = Call::turn(api, "Fork", turn).messages.into_iter().skip(2);
            call.messages = call.messages.iter().take(2).cloned().chain(own).collect();
        });
        let healthy =
            [&main[0], &main[1], &main[2], &fork[1], &fork[2], &main[3], &main[1], &fork[3]]
                .map(Call::clone);
        let (found, read) = audit(&spaced(healthy.clone()));
        assert_eq!((found, read.summary().conversations), (vec![], 1), "{api:?}");

        let mut broken = healthy;
        broken[7].messages[3] = broken[7].d.reply("Edited.");
        let (found, _) = audit(&spaced(broken));
        assert!(
            matches!(&found[..], [(8, found)] if found.cause == Cause::Text && found.detail.contains("Edited")),
            "{found:?}"
        );
    }
}

#[test]
fn across_conversations_only_a_timestamp_or_an_order_counts() {
    type Change = fn(&mut Call);
    let changes: [(Change, _); 4] = [
        (
            |call| call.system = call.system.replace("22 October", "23 October"),
            Some(Cause::Timestamp),
        ),
        (|call| call.params = call.d.params(&["write", "read"]), Some(Cause::Order)),
        (|call| call.params = call.d.params(&["read"]), None),
        (|call| call.system += "You work for Bob.", None),
    ];
    for api in APIS {
        for (change, cause) in changes {
            let mut other = Call::turn(api, "Other", 0);
            change(&mut other);
            let (found, read) = audit(&spaced([Call::turn(api, "Topic", 0), other]));
            assert_eq!(
                (found.first().map(|found| found.1.cause), read.summary().conversations),
                (cause, 2),
                "{api:?}"
            );
        }
    }
}

#[test]
fn a_name_keeps_conversations_with_the_same_words_apart() {
    let entries = ["ann", "bob"].map(|name| {
        let mut call = Call::turn(Anthropic, "Topic", 0);
        call.system += name;
        json!({"conversation": name, "request": call.body()}).to_string()
    });
    assert_eq!(causes(&entries.concat()), []);
    assert_eq!(causes(&entries.concat().replace("conversation", "other")), [(1, Cause::Text)]);
}

#[test]
fn a_first_message_that_lost_its_block_is_the_same_conversation() {
    let mut calls = turns(Anthropic, |_, _| {});
    let first = &mut calls[0].messages[0]["content"][0]["text"];
    *first = format!("{}\n\n{}", context("git", "clean"), first.as_str().unwrap()).into();
    assert_eq!(causes(&log(&calls, false)), [(2, Cause::BlockDropped)]);
}

#[test]
fn a_response_with_an_error_cached_nothing() {
    let calls = turns(Anthropic, |_, _| {});
    let mut failed = calls[1].entry(false);
    failed["request"]["model"] = "other".into();
    failed["response"] = json!({"type": "error", "error": {"type": "overloaded_error"}});
    let (found, read) =
        audit(&format!("{}{failed}\n{}", log(&calls[..1], true), log(&calls[1..], true)));
    assert_eq!((found, read.summary().requests, read.summary().failed_requests), (vec![], 5, 1));
}

#[test]
fn server_held_history_is_followed_by_the_responses_ids() {
    let rules = super::filler("Rules", 2_000);
    let entry = |instructions: &str, previous: Option<&str>, id: &str| {
        let request = json!({"model": "gpt-5.6", "instructions": instructions, "input": id, "previous_response_id": previous});
        json!({"request": request, "response": {"id": id}, "api": OpenAiResponses}).to_string()
            + "\n"
    };
    let log = [
        entry(&rules, None, "a"),
        entry(&rules, Some("a"), "b"),
        entry(&format!("New. {rules}"), Some("b"), "c"),
    ];
    assert_eq!(causes(&log.concat()), [(3, Cause::Text)]);
}

#[test]
fn the_idlest_conversations_are_let_go() {
    let entry = |n: usize, system: &str| {
        json!({"system": system, "messages": [{"role": "user", "content": n.to_string()}]})
            .to_string()
    };
    let others: String = (0..=4_096).map(|n| entry(n, "A")).collect();
    assert_eq!(causes(&(others.clone() + &entry(1, "B"))), [(1, Cause::Text)]);
    assert_eq!(causes(&(others + &entry(0, "B"))), []);
}

#[test]
fn a_chain_on_the_server_that_stops_reading_is_a_miss() {
    let entry = |(turn, read): (usize, &u64)| {
        let request =
            json!({"model": "gpt-5.6", "input": "More", "previous_response_id": turn.to_string()});
        let usage = json!({"input_tokens": 6_000, "input_tokens_details": {"cached_tokens": read}});
        json!({"api": OpenAiResponses, "request": request, "response": {"id": (turn + 1).to_string(), "usage": usage}}).to_string() + "\n"
    };
    assert_eq!(
        causes(&[0, 5_888, 0].iter().enumerate().map(entry).collect::<String>()),
        [(3, Cause::Unexplained)]
    );
}

#[test]
fn a_named_conversation_whose_only_message_was_edited_is_the_same() {
    let named =
        |call: Call| json!({"conversation": "c", "request": call.body()}).to_string() + "\n";
    let first = named(Call::turn(Anthropic, "Topic", 0));
    assert_eq!(
        causes(&(first.clone() + &named(Call::turn(Anthropic, "Other", 1)))),
        [(2, Cause::Text)]
    );
    assert_eq!(causes(&(first + &named(Call::turn(Anthropic, "Summary", 0)))), []);
}
