//! The three promises, under seeded random events.

use dateline::{Clock, Moment};

use crate::support::{Chat, last_told};
use crate::world::World;

fn assert_child_knows_the_values(world: &World, parent: &Chat) {
    let mut child = Chat {
        prompt: parent.prompt.clone(),
        session: parent.session.child("helper"),
        texts: Vec::new(),
    };
    let rendered = child.say("A task.");
    let seen = child.seen(&rendered);
    world.assert_told(&child.session, &seen);
    assert!(!seen.contains("notice/") && !seen.contains("previous message"), "{seen}");
}

#[test]
fn the_three_promises_hold() {
    for seed in 0..200 {
        let mut world = World::new(seed);
        let mut chat = Chat { prompt: world.deploy(), session: world.session(), texts: Vec::new() };
        let mut prefix = Some(chat.say("Hi").system().to_owned());
        for _ in 0..40 {
            world.stir(&mut chat.session);
            let (mut private, mut lost_texts) = (Vec::new(), true);
            match world.rng.u8(..16) {
                0 => chat.texts.truncate(world.rng.usize(1..=chat.texts.len())),
                1 => (prefix, _) = (None, chat.texts.drain(..chat.texts.len() / 2)),
                2 => (prefix, chat.texts) = (None, vec![world.words()]),
                3 => {
                    // The session goes on as a clone would: with another user, in a new conversation.
                    private = world.change_user(&mut chat.session);
                    (prefix, chat.texts) = (None, Vec::new());
                }
                4 if chat.texts.len() > 1 => drop(chat.texts.pop()),
                event => {
                    lost_texts = false;
                    if event == 5 {
                        world.hand_off(&mut chat.session);
                        assert_child_knows_the_values(&world, &chat);
                        prefix = None;
                    } else if event < 8 {
                        chat.prompt = world.deploy();
                    }
                }
            }
            let is_retry = !lost_texts && world.rng.u8(..4) == 0;
            let rendered = if is_retry { chat.retry() } else { chat.say(&world.words()) };
            let seen = chat.seen(&rendered);

            // The right day, and the right values.
            world.assert_told(&chat.session, &seen);
            assert!(private.iter().all(|text| !seen.contains(text)), "seed {seed}");
            if !is_retry {
                let stamp = last_told(chat.texts.last().unwrap(), "time").unwrap();
                assert!(
                    stamp.starts_with(&world.now(&chat.session, "Sent %F %H:%M")),
                    "seed {seed}"
                );
            }
            world.assert_notified(
                &seen,
                &chat.texts[..chat.texts.len() - 1].concat(),
                rendered.turn(),
            );

            // Append only: `Chat` can edit nothing but its last text.
            let last_prefix = prefix.replace(rendered.system().to_owned());
            if let Some(last_prefix) = last_prefix.filter(|_| chat.texts.len() > 1) {
                assert_eq!(
                    (rendered.system(), rendered.rewrote()),
                    (&*last_prefix, false),
                    "seed {seed}"
                );
            }

            // Same day, same bytes: at the day's last second there is nothing to add.
            let (now, texts) = (world.clock.now(), chat.texts.clone());
            let last = rendered.now().start_of_next_day().unix_seconds() - 1;
            world.clock.set(Moment::from_unix(last, now.zone().clone()).unwrap());
            let again = chat.retry();
            assert_eq!((again.system(), again.turn()), (rendered.system(), None), "seed {seed}");
            assert_eq!(chat.texts, texts);
            world.clock.set(now);
        }
    }
}
