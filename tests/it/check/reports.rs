//! What a report says, and which bodies get an error instead.

use dateline::check::{MarkerFault, assert_extends, find_break, find_marker_fault};
use dateline::wire::Api::{
    Anthropic, Bedrock, Gemini, GeminiInteractions, OpenAiChat, OpenAiResponses,
};
use serde_json::{Value, json};

use crate::check::conversation;
use crate::wire::dialect::{APIS, Dialect};

fn body(system: &str) -> String {
    let messages = [json!({"role": "user", "content": "x".repeat(900)})];
    json!({"system": [{"type": "text", "text": system}], "messages": messages}).to_string()
}

fn report(before: &str, after: &str) -> String {
    find_break(Anthropic, &body(before), &body(after)).unwrap().unwrap().to_string()
}

#[test]
fn a_report_reads_like_a_compiler_error() {
    let system =
        |day| format!("You are North, and you help with all things.\nToday is {day} October 2026.");
    assert_eq!(
        report(&system("Thursday 22"), &system("Friday 23")),
        "prefix broken at system[0].text, byte 54: a date or time changed
  before: …Today is Thursday 22 October 2026.
  after:  …Today is Friday 23 October 2026.
  94% of the prompt is processed again
  help: tell it in a turn block (Placement::Turn)"
    );
}

#[test]
fn invisible_characters_are_shown() {
    for (after, shown) in [
        ("a\u{200b}b", r"a\u{200b}b"),
        ("a\u{a0}b", r"a\u{a0}b"),
        ("a b\r\n", r"a b\r\n"),
        ("a b ", r"a b\u{20}"),
    ] {
        assert!(
            report("a b", after).contains(&format!("before: a b\n  after:  {shown}\n")),
            "{shown}"
        );
    }
    assert!(report("日本", "日朮").contains("byte 3"));
}

#[test]
fn the_share_lost_counts_the_messages_that_were_passed_over() {
    let turns = |texts: [&str; 4]| {
        json!({"messages": texts.map(|text| Dialect(OpenAiChat).user(text))}).to_string()
    };
    let found =
        find_break(OpenAiChat, &turns(["aa", "bb", "cc", "dd"]), &turns(["aa", "bb", "cx", "dd"]));
    assert!((found.unwrap().unwrap().lost() - 3.0 / 8.0).abs() < 1e-9);
}

#[test]
#[should_panic = "prefix broken at system[0].text"]
fn assert_extends_panics_with_the_report() {
    assert_extends(Anthropic, &body("a"), &body("b"));
}

#[test]
fn a_bad_body_is_an_error_even_when_both_are_the_same() {
    for api in APIS {
        let (d, good) = (Dialect(api), conversation(api).1.to_string());
        let key = d.messages();
        let nested = format!("{{\"x\":{}{},", "[".repeat(200), "]".repeat(200));
        let deep = good.replacen('{', &nested, 1);
        let mut bad = vec![
            (String::new(), "EOF"),
            ("[]".into(), "no list of"),
            (json!({key: []}).to_string(), "no list of"),
            (json!({key: [d.user("Hi"), {}]}).to_string(), "[1], it "),
            (format!("{good} x"), "trailing characters"),
            (format!("{},\"{key}\":[{}]}}", &good[..good.len() - 1], d.user("Hi")), "twice"),
            (deep, "recursion limit"),
        ];
        let others = APIS.into_iter().filter(|&other| other != api);
        bad.extend(others.map(|other| (conversation(other).1.to_string(), "cannot be read")));
        for (bad, expected) in &bad {
            for (before, after, which) in [(bad, bad, "earlier"), (&good, bad, "later")] {
                let message = find_break(api, before, after).unwrap_err().to_string();
                assert!(
                    message.contains(expected) && message.contains(which),
                    "{api:?}: {message}"
                );
            }
        }
    }
    let message =
        find_break(Anthropic, &body("a"), &" ".repeat((128 << 20) + 1)).unwrap_err().to_string();
    assert!(message.contains("over the limit of 128 MiB"), "{message}");
}

#[test]
fn marker_faults_are_found() {
    for (ttls, expected) in [
        (&[][..], Some(MarkerFault::Missing)),
        (&["1h", "1h", "5m", "5m"], None),
        (&["5m"; 5], Some(MarkerFault::TooMany)),
        (&["5m", "1h"], Some(MarkerFault::OutOfOrder)),
    ] {
        for api in [Anthropic, Bedrock] {
            let marked = |ttl: &&str| match api {
                Anthropic => {
                    vec![json!({"type": "text", "text": "Hi", "cache_control": {"ttl": ttl}})]
                }
                _ => vec![json!({"text": "Hi"}), json!({"cachePoint": {"ttl": ttl}})],
            };
            let (d, (system, rest)) = (Dialect(api), ttls.split_at(ttls.len().min(1)));
            let mut body = d.params(&["read"]);
            body["messages"] = rest
                .iter()
                .map(|ttl| d.user_parts(&marked(ttl)))
                .chain([d.user("Hi")])
                .collect::<Value>();
            body["system"] = system.iter().flat_map(marked).collect();
            assert_eq!(find_marker_fault(api, &body.to_string()), Ok(expected));
        }
    }
    assert_eq!(find_marker_fault(OpenAiChat, &conversation(OpenAiChat).1.to_string()), Ok(None));
}

#[test]
fn a_similar_api_is_known_by_its_parts_and_keys() {
    let d = Dialect(Anthropic);
    let results = json!({"messages": d.results(&["a"], Some("ok"))}).to_string();
    assert!(find_break(OpenAiChat, &results, &results).is_err());
    let effort = json!({"reasoning_effort": "low", "messages": [d.user("Hi")]}).to_string();
    assert!(find_break(Anthropic, &effort, &effort).is_err());
}

#[test]
fn a_flood_of_small_values_is_refused_before_it_fills_memory() {
    let flood = format!(r#"{{"messages": [{}0]}}"#, "0,".repeat(2_000_000));
    let message = find_marker_fault(Anthropic, &flood).unwrap_err().to_string();
    assert!(message.contains("limit of 2,000,000 values"), "{message}");
}

#[test]
fn a_report_quotes_only_what_a_model_reads() {
    let image = |url| json!([{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}]);
    for (api, key, value) in [
        (
            Anthropic,
            "mcp_servers",
            json!([{"name": "m", "url": "https://tools.test/?key=hunter1"}]),
        ),
        (
            OpenAiResponses,
            "tools",
            json!([{"type": "mcp", "server_url": "https://tools.test/hunter1"}]),
        ),
        (
            OpenAiResponses,
            "tools",
            json!([{"type": "shell", "network_policy": {"domain_secrets": [{"value": "hunter1"}]}}]),
        ),
        (
            GeminiInteractions,
            "input",
            json!([{"type": "function_result", "result": [{"type": "image", "uri": "?sig=hunter1"}]}]),
        ),
        (OpenAiResponses, "prompt_cache_key", json!("hunter1")),
        (OpenAiChat, "messages", image("https://files.test/a.png?signature=hunter1")),
        (
            Gemini,
            "tools",
            json!([{"exaAiSearch": {"apiKey": "hunter1", "futureField": "hunter1"}}]),
        ),
    ] {
        let mut body = conversation(api).1;
        let without = body.to_string();
        body[key] = value;
        let with = body.to_string();
        assert!(find_break(api, &with, &without).unwrap().is_some());
        for (before, after) in
            [(&with, &with.replace("hunter1", "hunter2")), (&with, &without), (&without, &with)]
        {
            let report = format!("{:?}", find_break(api, before, after).unwrap());
            assert!(!report.contains("hunter"), "{report}");
        }
    }
}
