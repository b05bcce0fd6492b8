//! Our own requests, under the audit's model of each cache.

use std::time::Duration;

use dateline::check::{Audit, Exchange};
use dateline::wire::Api::{Anthropic, Bedrock, OpenAiChat, OpenAiResponses};
use dateline::wire::{Authority, Markers};
use dateline::{Clock, FromSession, Section};
use fastrand::Rng;
use serde_json::json;

use super::filler;
use crate::support::{clock, north};
use crate::wire::talk::Talk;

#[test]
fn a_long_day_of_several_conversations_has_no_miss() {
    for (seed, (api, settings)) in (0..).zip([
        (Anthropic, json!({"model": "claude-opus-5-5"})),
        (Anthropic, json!({"model": "claude-opus-5-5", "cache_control": {"type": "ephemeral"}})),
        (Bedrock, json!({})),
        (OpenAiChat, json!({"model": "anthropic/claude-opus-5.5"})),
        (OpenAiChat, json!({"prompt_cache_options": {"mode": "explicit"}})),
        (OpenAiResponses, json!({"prompt_cache_options": {"mode": "explicit"}})),
        (OpenAiResponses, json!({})),
    ]) {
        let (clock, mut rng, mut audit) = (clock(), Rng::with_seed(seed), Audit::new(api));
        let builder = north(&clock)
            .instructions("guide", filler("Rules", 4_500))
            .instructions("mode", FromSession);
        let prompt =
            builder.context("files", FromSession).section(Section::time()).build().unwrap();
        let mut talks = [Authority::User, Authority::User, Authority::System].map(|authority| {
            let mut talk = Talk { prompt: prompt.clone(), ..Talk::marked(api, Markers::Short) };
            talk.wire = talk.wire.authority(authority);
            talk.params.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
            talk
        });
        for step in 0..75 {
            let talk = &mut talks[step % 3];
            let (d, words) = (talk.dialect, format!("Step {step}."));
            let ids: Vec<_> = (0..rng.usize(1..40)).map(|n| format!("{step}-{n}")).collect();
            let ids: Vec<_> = ids.iter().map(String::as_str).collect();
            match rng.u8(..4) {
                0 => talk.session.set("mode", &words),
                1 => talk.session.set_item("files", &words, "fn main"),
                _ => talk.session.notify(&words),
            }
            let body = talk.send(match rng.u8(..6) {
                _ if step < 3 => vec![d.user(&words)],
                0 => vec![d.reply("Done."), d.user(&words)],
                1 => vec![d.reply("Done."), d.user_parts(&vec![d.text(&words); 25])],
                _ => [d.calls(&ids), d.results(&ids, Some("ok"))].concat(),
            });
            let outcome = audit.add(Exchange::new(&body).sent_at(clock.now())).unwrap();
            assert_eq!(outcome.findings, [], "{api:?} {settings}, step {step}");
            assert_eq!(outcome.predicted.cached > 4_096, step > 0, "all share the prefix");
            // Each conversation's turn comes again within the five minutes.
            clock.advance(Duration::from_secs(rng.u64(3..100)));
        }
        assert_eq!(audit.summary().conversations, 3);
    }
}
