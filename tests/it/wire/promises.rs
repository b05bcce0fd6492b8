//! The three promises through each API, under seeded random events.

use dateline::check::{assert_extends, find_marker_fault};
use dateline::wire::Markers;
use serde_json::Value;

use crate::promises::World;
use crate::wire::dialect::{APIS, Dialect};
use crate::wire::talk::Talk;

/// A reply and the input that follows it.
fn exchange(world: &mut World, d: Dialect) -> Vec<Value> {
    let words = world.words();
    let ids = &["a", "b"][..world.rng.usize(1..=2)];
    match world.rng.u8(..5) {
        0 => vec![d.reply("Hello"), d.user(&words)],
        1 => vec![d.reply("Hello"), d.user_parts(&[d.image(), d.text(&words)])],
        2 => [d.calls(ids), d.results(ids, None)].concat(),
        _ => [d.calls(ids), d.results(ids, Some(&words))].concat(),
    }
}

#[test]
fn the_three_promises_hold_for_every_api() {
    for (seed, api) in (0..150).zip(APIS.into_iter().cycle()) {
        let (mut world, d) = (World::new(seed), Dialect(api));
        let markers = [Markers::Off, Markers::Short, Markers::Long][world.rng.usize(..3)];
        let mut talk =
            Talk { prompt: world.builder().build().unwrap(), ..Talk::marked(api, markers) };
        // The history without our help, and the last request unless the author has edited since.
        let (mut typed, mut before) = (Vec::new(), None::<String>);
        for _ in 0..20 {
            world.stir(&mut talk.session);
            let answered = talk.history.len();
            let more = match world.rng.u8(..10) {
                _ if typed.is_empty() => vec![d.user(&world.words())],
                0 | 1 => Vec::new(),
                2 => {
                    talk.session.unpin();
                    (talk.history, typed, before) = (Vec::new(), Vec::new(), None);
                    vec![d.user("A summary.")]
                }
                3 => {
                    talk.history.truncate(1);
                    typed.truncate(1);
                    before = None;
                    exchange(&mut world, d)
                }
                4 => {
                    talk.session.set_agent(world.rng.choice(["a", "b"]).unwrap());
                    before = None;
                    Vec::new()
                }
                5 => [exchange(&mut world, d), vec![d.reply("The answer is")]].concat(),
                _ => exchange(&mut world, d),
            };
            let finished = if more.is_empty() || before.is_none() {
                Vec::new()
            } else {
                talk.history[..answered].to_vec()
            };
            typed.extend(more.clone());
            let sent = talk.send(more);

            world.assert_told(&talk.session, &talk.seen(&sent));
            assert!(talk.history.starts_with(&finished), "seed {seed}");
            assert_eq!(talk.stripped(&talk.history), talk.stripped(&typed), "seed {seed}");
            assert_eq!((talk.send([]), talk.changed), (sent.clone(), None), "seed {seed}");
            if markers != Markers::Off {
                assert_eq!(find_marker_fault(api, &sent), Ok(None));
            }
            if let Some(before) = before.replace(sent.clone()) {
                assert_extends(api, &before, &sent);
            }
        }
    }
}
