//! Any log is read whole or ends in an error, and reads alike in every layout.
#![no_main]

use dateline::check::{Audit, Outcome, Summary};
use dateline::wire::Api;
use serde_json::value::RawValue;

fn audit(log: &[u8]) -> Option<(Vec<Outcome>, Summary)> {
    let mut audit = Audit::new(Api::Anthropic);
    let outcomes: Result<Vec<_>, _> =
        audit.read_log(log).map(|entry| entry.map(|entry| entry.1)).collect();
    Some((outcomes.ok()?, audit.summary().clone()))
}

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    let Some((outcomes, summary)) = audit(log) else { return };
    let reported = outcomes
        .iter()
        .flat_map(|outcome| &outcome.findings)
        .map(|finding| u128::from(finding.lost_tokens));
    assert!(reported.sum::<u128>().min(u64::MAX.into()) <= summary.lost_tokens().into());
    assert!(summary.cached_tokens <= summary.prompt_tokens);

    let values: Result<Vec<&RawValue>, _> =
        serde_json::Deserializer::from_slice(log).into_iter().collect();
    let Some(values) =
        values.ok().filter(|values| values.iter().all(|value| value.get().starts_with('{')))
    else {
        return;
    };
    assert_eq!(summary.requests, values.len() as u64, "no entry is passed over");
    assert_eq!(audit(&serde_json::to_vec(&values).unwrap()), Some((outcomes, summary)));
});
