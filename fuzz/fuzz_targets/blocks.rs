//! Any value, item or notice, told into any text, is told once and can be taken out again.
#![no_main]

use dateline::{FixedClock, FromSession, Placement, PromptBuilder, Section, Session, escape};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (value, typed) = input.split_once('|').unwrap_or((input, input));
    let key = value.lines().next().filter(|key| (1..=1024).contains(&key.len())).unwrap_or("k");
    let prompt = PromptBuilder::new(FixedClock::at("2026-10-17T10:00Z").unwrap())
        .section(Section::instructions("a", value))
        .section(Section::instructions("b", FromSession).placement(Placement::Turn))
        .section(Section::context("c", FromSession).max_bytes(typed.len()))
        .context("d", FromSession)
        .build()
        .unwrap();
    let mut session = Session::new();
    session.set("b", value);
    session.set("c", value);
    session.set_item("d", key, value);
    session.notify(value);

    let (mut message, mut result) = (typed.to_owned(), typed.to_owned());
    let rendered = prompt.render(&mut session, [typed]).unwrap();
    rendered.add_to(&mut message);
    let after = rendered.add_to_result(&mut result).unwrap_or_default();
    for texts in [
        &[&message][..],
        &[&message.replace('\n', "\r\n")],
        &[&[result.as_str(), &after].join("\n\n")],
    ] {
        assert_eq!(prompt.render(&mut session.clone(), texts).unwrap().turn(), None);
    }
    let strip = |text: &str| prompt.strip(&session, text).into_owned();
    let once = message.clone();
    rendered.add_to(&mut message);
    assert_eq!(message, once);
    if strip(typed) == typed {
        assert_eq!([strip(&message), strip(&result)], [typed, typed]);
    }

    let escaped = escape(input);
    assert_eq!([&*escape(&escaped), &strip(&escaped)], [&*escaped, &*escaped]);
    // Whatever `escape` leaves is no look-alike, so it draws no correction.
    assert_eq!(prompt.render(&mut session.clone(), [&message, &*escaped]).unwrap().turn(), None);
});
