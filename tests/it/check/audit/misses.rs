//! Fifteen kinds of miss and five healthy logs, on every API whose cache can have them.

use dateline::check::Cause;
use dateline::wire::Api::{self, Anthropic, Bedrock, OpenAiChat, OpenAiResponses};
use serde_json::json;

use super::{Call, HEADER_TOKENS, MESSAGE_TOKENS, START, audit, causes, filler, log, turns};
use crate::support::context;
use crate::wire::dialect::APIS;

const MARKED: [Api; 2] = [Anthropic, Bedrock];
const WITH_LIFETIMES: [Api; 4] = [Anthropic, Bedrock, OpenAiChat, OpenAiResponses];

/// Asserts the findings from the usage, and that the rules alone predict the same.
#[track_caller]
fn assert_found(apis: &[Api], expected: &[(u64, Cause)], calls: impl Fn(Api) -> Vec<Call>) {
    for &api in apis {
        for with_responses in [true, false] {
            let log = log(&calls(api), with_responses);
            assert_eq!(causes(&log), expected, "{api:?}, with responses: {with_responses}");
            assert!(
                audit(&log)
                    .0
                    .iter()
                    .all(|(_, found)| found.predicted != with_responses && found.lost_tokens > 0)
            );
        }
    }
}

/// Asserts one finding for a change that holds from the third request on, which then reads `read`.
#[track_caller]
fn assert_change(apis: &[Api], cause: Cause, read: u64, change: impl Fn(&mut Call)) {
    assert_found(apis, &[(3, cause)], |api| {
        turns(api, |turn, call| {
            if turn >= 2 {
                change(call);
            }
            call.read = if turn == 2 { read } else { call.read };
        })
    });
}

/// For an automatic cache, a miss of the messages shows in the usage only if they are a good part.
fn with_long_history(call: &mut Call) {
    let long = [call.d.user(&filler("Start", 3_000)), call.d.reply("Noted.")];
    call.messages.splice(..0, long);
    (call.marks, call.prompt) = (Some(call.messages.len() - 1), call.prompt + 3_000);
    call.read += if call.read > 0 { 3_000 } else { 0 };
}

#[track_caller]
fn assert_history_change(cause: Cause, change: impl Fn(&mut Call)) {
    assert_found(&APIS, &[(3, cause)], |api| {
        turns(api, |turn, call| {
            with_long_history(call);
            if turn >= 2 {
                change(call);
                call.marks = Some(call.messages.len() - 1);
            }
            call.read = if turn == 2 { HEADER_TOKENS } else { call.read };
        })
    });
}

#[test]
fn tool_order() {
    assert_change(&APIS, Cause::Order, 0, |call| call.params = call.d.params(&["write", "read"]));
}

#[test]
fn a_timestamp() {
    assert_change(&APIS, Cause::Timestamp, 0, |call| {
        call.system = call.system.replace("22 October", "23 October");
    });
}

#[test]
fn a_model_switch() {
    assert_change(&APIS, Cause::Settings, 0, |call| {
        let key = if call.d.0 == Bedrock { "modelId" } else { "model" };
        call.params[key] = format!("{}-b", call.params[key].as_str().unwrap()).into();
    });
}

#[test]
fn a_sliding_window() {
    assert_history_change(Cause::Truncated, |call| drop(call.messages.drain(..2)));
}

#[test]
fn the_first_message_edited() {
    assert_history_change(Cause::Text, |call| {
        call.messages[0] = call.d.user(&filler("Other", 3_000));
    });
}

#[test]
fn thinking_changed() {
    assert_change(&[Anthropic, Bedrock, OpenAiChat, OpenAiResponses], Cause::Settings, 0, |call| {
        match call.d.0 {
            Bedrock => {
                call.params["additionalModelRequestFields"] =
                    json!({"thinking": {"type": "adaptive"}});
            }
            OpenAiResponses => call.params["reasoning"] = json!({"effort": "high"}),
            OpenAiChat => call.params["reasoning_effort"] = json!("high"),
            _ => call.params["thinking"] = json!({"type": "adaptive"}),
        }
    });
}

#[test]
fn a_schemas_key_order() {
    let (a, b) = (r#""cache_control":{"type":"string"}"#, r#""file":{"type":"string"}"#);
    for api in APIS {
        for with_responses in [true, false] {
            let calls = turns(api, |turn, call| call.read *= u64::from(turn != 2));
            let later =
                log(&calls[2..], with_responses).replace(&format!("{a},{b}"), &format!("{b},{a}"));
            assert_eq!(causes(&(log(&calls[..2], with_responses) + &later)), [(3, Cause::Order)]);
        }
    }
}

#[test]
fn no_marker_is_reported_once_and_counted_every_time() {
    let unmarked =
        |api| turns(api, |_, call| (call.marks, call.marks_system, call.read) = (None, false, 0));
    assert_found(&MARKED, &[(2, Cause::NoMarker)], unmarked);
    let resent: u64 = unmarked(Anthropic)[..3].iter().map(|call| call.prompt).sum();
    assert_eq!(
        audit(&log(&unmarked(Anthropic), true)).1.summary().causes(),
        [(Cause::NoMarker, resent)]
    );
}

#[test]
fn a_long_pause() {
    assert_found(&WITH_LIFETIMES, &[(3, Cause::Expired)], |api| {
        turns(api, |turn, call| {
            call.second +=
                u64::from(turn >= 2) * if MARKED.contains(&api) { 15 * 60 } else { 45 * 60 };
            call.read *= u64::from(turn != 2);
        })
    });
}

#[test]
fn under_the_models_minimum() {
    let small = |call: &mut Call| {
        (call.system, call.read, call.prompt) =
            ("Be brief.".into(), 0, call.prompt - HEADER_TOKENS + 600);
    };
    assert_found(&MARKED, &[(2, Cause::UnderMinimum)], |api| turns(api, |_, call| small(call)));
    // Such a prompt needs no marker, and a model that we do not know has no minimum.
    assert_found(&APIS, &[], |api| {
        turns(api, |_, call| {
            small(call);
            (call.marks, call.marks_system, call.prompt) = (None, false, 700);
        })[..2]
            .to_vec()
    });
    assert_found(&[Anthropic], &[], |api| {
        turns(api, |_, call| {
            small(call);
            call.params["model"] = "claude-opus-9".into();
        })
    });
}

#[test]
fn over_twenty_blocks_added_at_once() {
    assert_change(&MARKED, Cause::LookBack, HEADER_TOKENS, |call| {
        call.messages[4] = call.d.user_parts(&vec![call.d.text("A page."); 20]);
    });
    assert_found(&MARKED, &[], |api| {
        turns(api, |turn, call| {
            if turn >= 2 {
                call.messages[4] = call.d.user_parts(&vec![call.d.text("A page."); 18]);
            }
        })
    });
}

#[test]
fn only_the_system_prompt_marked() {
    assert_found(&MARKED, &[(2, Cause::HistoryUnmarked)], |api| {
        turns(api, |_, call| (call.marks, call.read) = (None, call.read.min(HEADER_TOKENS)))
    });
}

#[test]
fn three_first_requests_at_once() {
    assert_found(&WITH_LIFETIMES, &[(2, Cause::Concurrent), (3, Cause::Concurrent)], |api| {
        ["A", "B", "C"].map(|topic| Call::turn(api, topic, 0)).into()
    });
}

#[test]
fn intact_but_nothing_read() {
    for api in APIS {
        let calls = turns(api, |turn, call| call.read *= u64::from(turn != 2));
        let (found, _) = audit(&log(&calls, true));
        assert!(
            matches!(&found[..], [(3, found)] if found.cause == Cause::Unexplained && found.lost_tokens == calls[1].prompt)
        );
        assert_eq!(causes(&log(&calls, false)), []);
    }
}

#[test]
fn the_first_image() {
    assert_change(&MARKED, Cause::Settings, HEADER_TOKENS, |call| {
        call.messages[4] = call.d.user_parts(&[call.d.image(), call.d.text("What is this?")]);
    });
}

#[test]
fn healthy_logs_have_no_finding() {
    // Clean, and with a date that stays the same.
    assert_found(&APIS, &[], |api| turns(api, |_, _| {}));
    assert_found(&APIS, &[], |api| {
        turns(api, |_, call| call.system += "The contract ends on 2019-03-01 at 09:00.")
    });
    // Interleaved.
    assert_found(&APIS, &[], |api| {
        let call = |n: u64| {
            let call = Call::turn(api, ["A", "B", "C"][usize::try_from(n % 3).unwrap()], n / 3);
            Call {
                second: START + 15 * n,
                read: if n > 0 { call.read.max(HEADER_TOKENS) } else { 0 },
                ..call
            }
        };
        (0..12).map(call).collect()
    });
    // A deferred tool.
    assert_found(&[Anthropic, OpenAiResponses], &[], |api| {
        turns(api, |turn, call| {
            let late =
                (0..turn).map(|n| json!({"name": format!("late{n}"), "defer_loading": true}));
            call.params["tools"].as_array_mut().unwrap().extend(late);
        })
    });
    // A reminder after the last marker.
    assert_found(&APIS, &[], |api| {
        turns(api, |turn, call| {
            call.messages.push(call.d.user(&format!("Reminder {turn}.")));
            call.prompt += MESSAGE_TOKENS;
        })
    });
}

#[test]
fn usage_has_the_last_word() {
    let edited =
        |turn, call: &mut Call| call.system += ["", "", "!", "!"][usize::try_from(turn).unwrap()];
    for api in APIS {
        assert_eq!(causes(&log(&turns(api, edited), true)), []);
        let partly_read = causes(&log(
            &turns(api, |turn, call| {
                call.read = call.read * [79, 100][usize::from(turn != 2)] / 100;
            }),
            true,
        ));
        assert_eq!(partly_read.is_empty(), !MARKED.contains(&api), "only Claude's hits are exact");
    }
    let no_count =
        log(&turns(OpenAiChat, |_, _| {}), true).replace("cached_tokens", "audio_tokens");
    assert_eq!(causes(&no_count), [], "a missing count is not a zero");
}

#[test]
fn refused_markers_are_reported_once_unless_the_server_took_them() {
    let calls = turns(Anthropic, |_, call| {
        call.params = call.d.params(&["a", "b", "c"]);
        (0..3).for_each(|tool| {
            call.params["tools"][tool]["cache_control"] = json!({"type": "ephemeral"});
        });
    });
    assert_eq!(
        (causes(&log(&calls, false)), causes(&log(&calls, true))),
        (vec![(1, Cause::BadMarkers)], vec![])
    );
}

#[test]
fn a_finding_has_its_place_and_the_servers_own_reason() {
    let calls = turns(Anthropic, |_, call| call.read = 0);
    let mut second = calls[1].entry(true);
    second["response"]["diagnostics"] =
        json!({"cache_miss_reason": {"type": "previous_message_not_found"}});
    assert_eq!(
        audit(&format!("{}{second}", log(&calls[..1], true))).0[0].1.to_string(),
        "the prefix is intact, but it was not read at messages[0].content[0]: 0 of 6200 tokens were read
  6200 tokens lost
  the server's reason: previous_message_not_found
  help: see whether a gateway, a region or a key differed between the requests"
    );
}

#[test]
fn a_marked_reminder_that_is_not_kept_loses_the_whole_history() {
    let calls = |api| {
        turns(api, |turn, call| {
            let parts = call.messages.last_mut().unwrap()["content"].as_array_mut().unwrap();
            parts.push(call.d.text(&context("time", &turn.to_string())));
            call.read = call.read.min(HEADER_TOKENS);
        })
    };
    assert_found(&MARKED, &[2, 3, 4].map(|line| (line, Cause::BlockDropped)), calls);
}

#[test]
fn a_marker_that_never_moves_leaves_the_history_unmarked() {
    assert_found(&MARKED, &[(3, Cause::HistoryUnmarked)], |api| {
        turns(api, |_, call| {
            (call.marks, call.read) = (Some(0), call.read.min(HEADER_TOKENS + MESSAGE_TOKENS));
        })
    });
}

#[test]
fn a_late_edit_is_a_miss_on_an_automatic_cache_too() {
    assert_found(&[OpenAiChat, OpenAiResponses], &[(4, Cause::Text)], |api| {
        turns(api, |turn, call| {
            if turn == 3 {
                (call.messages[1], call.read) = (
                    call.d.reply(&filler("Other", MESSAGE_TOKENS)),
                    HEADER_TOKENS + MESSAGE_TOKENS,
                );
            }
        })
    });
}

#[test]
fn an_unknown_model_has_the_rules_of_its_markers() {
    assert_found(&[Bedrock], &[2, 3, 4].map(|line| (line, Cause::Expired)), |api| {
        turns(api, |turn, call| {
            (call.params["modelId"], call.second, call.read) = (json!(null), START + 900 * turn, 0);
        })
    });
    let calls =
        turns(Anthropic, |_, call| (call.params["model"], call.read) = ("claude-opus-9".into(), 0));
    let never_cached = log(&calls[..2], true)
        .replace("\"cache_creation_input_tokens\"", "\"x\"")
        .replace("\"input_tokens\":0", "\"input_tokens\":6200");
    assert_eq!(causes(&never_cached), [(2, Cause::Unexplained)]);
}

#[test]
fn a_fast_conversation_does_not_race_itself() {
    assert_found(&MARKED, &[], |api| {
        turns(api, |turn, call| {
            call.messages.push(call.d.user(&format!("Reminder {turn}.")));
            (call.second, call.prompt) = (START + turn, call.prompt + MESSAGE_TOKENS);
        })
    });
}
