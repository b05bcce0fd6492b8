//! A stated date that is not today anywhere on Earth.

use dateline::check::Cause;
use dateline::wire::Api::{self, Anthropic};
use serde_json::{Value, json};

use super::{START, causes};
use crate::support::context;
use crate::wire::dialect::{APIS, Dialect};

/// At 10:00 UTC on 22 October it is from 21 to 23 October.
fn is_stale(api: Api, messages: &[Value]) -> bool {
    let request = json!({Dialect(api).messages(): messages});
    causes(&json!({"api": api, "timestamp": START, "request": request}).to_string())
        == [(1, Cause::StaleDate)]
}

#[test]
fn a_date_is_read_in_its_common_forms() {
    for form in [
        "Current date: 2026-10-DD (Tuesday)",
        "TODAY IS Tuesday, October DD, 2026.",
        "Today's date is the DDth of Oct 2026",
        "Current date and time: 2026-10-DDT09:00:00Z",
        "today is DD.10.2026",
        "Today's date: 10/DD/2026",
        &context("today", "It's Tuesday, DD October 2026, 22:13 (UTC)."),
    ] {
        let verdicts = [20, 21, 23, 24].map(|day| {
            is_stale(Anthropic, &[Dialect(Anthropic).user(&form.replace("DD", &day.to_string()))])
        });
        assert_eq!(verdicts, [true, false, false, true], "{form}");
    }
}

#[test]
fn the_last_statement_counts_and_replies_and_quoted_files_do_not() {
    let (old, fresh) = ("Today is 2026-10-01.", "Today is 2026-10-22.");
    for api in APIS {
        let d = Dialect(api);
        let after_tool = |first: &str, result: &str| {
            [vec![d.user(first)], d.calls(&["a"]), d.results(&["a"], Some(result))].concat()
        };
        for (messages, expected) in [
            (vec![d.user(old), d.reply(fresh), d.user("More")], true),
            (vec![d.user(old), d.reply("Yes"), d.user(fresh)], false),
            (vec![d.user(fresh), d.reply(old), d.user("Today is a good day.")], false),
            (
                vec![d.user(&format!("{fresh}\n```\n{old}\n```\n<file name=\"a\">{old}</file>"))],
                false,
            ),
            (after_tool(fresh, old), false),
            (after_tool(old, fresh), false),
            (after_tool("Hi", &context("today", old)), true),
        ] {
            assert_eq!(is_stale(api, &messages), expected, "{messages:?}");
        }
    }
}

#[test]
fn a_date_that_goes_stale_is_reported_once() {
    let calls =
        super::turns(dateline::wire::Api::Gemini, |turn, call| call.second += 86_400 * turn);
    assert_eq!(causes(&super::log(&calls, false)), [(3, Cause::StaleDate)]);
}
