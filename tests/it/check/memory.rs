//! Memory grows with the bodies, and no faster.

use dateline::check::find_break;
use dateline::wire::Api::Anthropic;
use serde_json::{Map, Value, json};

use crate::wire::dialect::Dialect;

#[test]
fn ten_times_the_messages_or_keys_take_about_ten_times_the_memory() {
    let d = Dialect(Anthropic);
    let messages = |n: usize, from: usize| json!({"messages": (from..n).map(|i| d.user(&i.to_string())).collect::<Value>()});
    let keys = |n: usize, from: usize| {
        let schema: Map<_, _> = (from..n).map(|i| (format!("k{i}"), json!(i))).collect();
        json!({"tools": [{"input_schema": schema}], "messages": [d.user("Hi")]})
    };
    for body in [&messages as &dyn Fn(usize, usize) -> Value, &keys] {
        let [small, large] = [1_000, 10_000].map(|n| {
            let (before, after) = (body(n, 0).to_string(), body(n, 1).to_string());
            allocation_counter::measure(|| {
                assert!(find_break(Anthropic, &before, &after).unwrap().is_some());
            })
        });
        // A vector's capacity is up to twice its length.
        assert!(
            large.bytes_max < 20 * small.bytes_max && large.bytes_total < 20 * small.bytes_total
        );
    }
}
