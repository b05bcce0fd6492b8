//! One long-lived prompt and one provider serve several sessions, each in its own zone.
//!
//! Everything is in the prefix, so nothing is added to any history.

use dateline::{
    Content, ContextProvider, DateStyle, Error, FixedClock, Placement, PromptBuilder, Scope,
    Section, Session,
};

struct Greeting;

impl ContextProvider for Greeting {
    fn provide(&self, scope: &Scope<'_>) -> Content {
        scope.get("user").map(|user| format!("Address the user as {user}.")).into()
    }
}

fn main() -> Result<(), Error> {
    let prompt = PromptBuilder::new(FixedClock::at("2026-10-22T20:00:00Z")?)
        .separator("\n")
        .require_zone()
        .instructions("identity", "You are North.")
        .section(Section::instructions("greeting", Greeting).placement(Placement::Prefix))
        .section(Section::date(DateStyle::Long).placement(Placement::Prefix))
        .build()?;

    for (user, zone) in [("Captain", "Europe/Amsterdam"), ("Sensei", "Asia/Tokyo")] {
        let mut session = Session::new().with_zone(zone.parse()?);
        session.set("user", user);
        println!("== {zone} ==\n{}\n", prompt.render(&mut session, ["Hello"])?);
    }
    Ok(())
}
