//! The three promises through each API, under seeded random events.

use dateline::check::{assert_extends, find_marker_fault};
use dateline::wire::{Api, Authority, Markers, Store};
use serde_json::{Value, json};

use crate::support::BARRIER;
use crate::wire::dialect::{APIS, Dialect};
use crate::wire::talk::{Talk, leaves};
use crate::world::World;

/// A reply and the input that follows it.
fn exchange(world: &mut World, d: Dialect) -> Vec<Value> {
    let (reply, words) = (d.reply(&world.words()), world.words());
    let [a, b] = ["a", "b"].map(|letter| format!("{letter}{}", world.rng.u32(..)));
    let ids = &[&*a, &*b][..world.rng.usize(1..=2)];
    match world.rng.u8(..5) {
        0 => vec![reply, d.user(&words)],
        1 => vec![reply, d.user_parts(&[d.image(), d.text(&words)])],
        2 => [d.calls(ids), d.results(ids, None)].concat(),
        _ => [d.calls(ids), d.results(ids, Some(&words))].concat(),
    }
}

/// One conversation twice: with its blocks kept in the history, and with a history that stays clean.
struct Twins {
    kept: Talk,
    clean: Talk,
    /// The lengths of the two histories before each reply.
    replies: Vec<[usize; 2]>,
}

impl Twins {
    fn new(world: &mut World, api: Api, markers: Markers) -> Self {
        let authority = if world.rng.bool() { Authority::System } else { Authority::User };
        let (prompt, session) = (world.deploy(), world.session());
        let talk = |store| {
            let talk = Talk {
                prompt: prompt.clone(),
                session: session.clone(),
                ..Talk::marked(api, markers)
            };
            Talk { wire: talk.wire.store(store).authority(authority), ..talk }
        };
        Self { kept: talk(Store::History), clean: talk(Store::Session), replies: Vec::new() }
    }

    /// Does the same to both sessions.
    fn change<T>(
        &mut self,
        world: &mut World,
        change: fn(&mut World, &mut dateline::Session) -> T,
    ) -> T {
        let (mut twin, now) = (world.clone(), dateline::Clock::now(&world.clock));
        change(&mut twin, &mut self.clean.session);
        world.clock.set(now);
        change(world, &mut self.kept.session)
    }

    fn truncate(&mut self, [kept, clean]: [usize; 2]) {
        self.kept.history.truncate(kept);
        self.clean.history.truncate(clean);
        self.replies.retain(|reply| reply[0] < kept);
    }

    fn push(&mut self, messages: Vec<Value>, is_reply: bool) {
        self.replies
            .extend(is_reply.then_some([self.kept.history.len(), self.clean.history.len()]));
        self.clean.history.extend(messages.clone());
        self.kept.history.extend(messages);
    }
}

#[test]
fn the_three_promises_hold_for_every_api() {
    for (seed, api) in (0..150).zip(APIS.into_iter().cycle()) {
        let (mut world, d) = (World::new(seed), Dialect(api));
        let markers = [Markers::Off, Markers::Short, Markers::Long][world.rng.usize(..3)];
        let mut twins = Twins::new(&mut world, api, markers);
        // The last request, unless the harness has edited the conversation since.
        let mut before = None::<String>;
        for _ in 0..20 {
            twins.change(&mut world, World::stir);
            let (mut private, answered) = (Vec::new(), twins.kept.history.clone());
            match (world.rng.u8(..14), world.rng.choice(twins.replies.clone())) {
                (0, _) | (_, None)
                    if twins.kept.history.is_empty() || !twins.replies.is_empty() =>
                {
                    private = twins.change(&mut world, World::change_user);
                    twins.truncate([0, 0]);
                    twins.push(vec![d.user(&world.words())], false);
                    before = None;
                }
                // A retry.
                (1 | 2, Some(_)) => {}
                // The request failed, and the user speaks again.
                (3, Some(_)) => {
                    twins.push(vec![d.user(&world.words())], false);
                    before = None;
                }
                (4, Some(reply)) => {
                    twins.truncate(reply);
                    twins.push(exchange(&mut world, d), true);
                    before = None;
                }
                (5, Some(_)) => {
                    twins.change(&mut world, World::hand_off);
                    before = None;
                }
                (event, _) => {
                    if event == 6 {
                        twins.kept.prompt = world.deploy();
                        twins.clean.prompt = twins.kept.prompt.clone();
                    }
                    twins.push(exchange(&mut world, d), true);
                }
            }
            let Twins { kept, clean, replies } = &mut twins;
            let typed = clean.history.clone();
            let sent = kept.send([]);
            let seen = kept.seen(&sent);

            // The right day and the right values, and nothing of another user's.
            world.assert_told(&kept.session, &seen);
            let replied_to = json!(kept.history[..replies.last().map_or(0, |reply| reply[0])]);
            let texts: Vec<_> =
                leaves(&replied_to, "").into_iter().filter_map(|(_, leaf)| leaf.as_str()).collect();
            world.assert_notified(&seen, &texts.join(BARRIER), kept.turn.as_deref());
            assert!(private.iter().all(|text| !seen.contains(text)), "seed {seed}");

            // Same bytes: on a retry, and from a history that stays clean.
            assert_eq!((kept.send([]), kept.changed), (sent.clone(), None), "seed {seed}");
            assert_eq!((clean.send([]), &clean.history), (sent.clone(), &typed), "seed {seed}");

            // Append only.
            assert_eq!(kept.stripped(&kept.history), kept.stripped(&typed), "seed {seed}");
            if let Some(before) = before.replace(sent.clone()) {
                assert_extends(api, &before, &sent);
                assert!(
                    answered.len() > replies.last().unwrap()[0]
                        || kept.history.starts_with(&answered),
                    "seed {seed}"
                );
            }
            if markers != Markers::Off {
                assert_eq!(find_marker_fault(api, &sent), Ok(None));
            }
        }
    }
}
