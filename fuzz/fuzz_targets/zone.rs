//! Any zone or moment that parses can be stored, and has one line for its day.
#![no_main]

use dateline::{DateStyle, FixedClock, Moment, PromptBuilder, Section, Session, Zone, date_line};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (moment, zone) = input.split_once('|').unwrap_or(("2026-10-25T00:30Z", input));
    let Ok(mut now) = moment.parse::<Moment>() else { return };
    assert_eq!(now.to_string().parse::<Moment>().unwrap().unix_seconds(), now.unix_seconds());
    if let Ok(zone) = zone.parse::<Zone>() {
        let stored = serde_json::to_string(&zone).unwrap();
        assert_eq!(serde_json::from_str::<Zone>(&stored).unwrap(), zone);
        now = now.in_zone(zone);
    }

    let end = now.start_of_next_day().unix_seconds();
    if let Ok(last) = Moment::from_unix(end - 1, now.zone().clone()) {
        assert!(end == now.unix_seconds() || date_line(last) == date_line(&now));
    }
    let date = Section::date(DateStyle::WithTime);
    let prompt =
        PromptBuilder::new(FixedClock::new(now)).section(date).section(Section::calendar());
    prompt.build().unwrap().one_shot(&Session::new()).unwrap();
});
