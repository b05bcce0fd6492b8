//! The date in the prefix, between the identity and the project's instructions.
//!
//! Every role gets it at every budget, and the history stays clean. The price is one full cache
//! miss a day, at midnight.

use dateline::{Clock, DateStyle, Error, FixedClock, Placement, PromptBuilder, Section, Session};

fn main() -> Result<(), Error> {
    let clock = FixedClock::at("2026-10-17T09:00:00+02:00[Europe/Berlin]")?;
    let prompt = PromptBuilder::new(clock.clone())
        .instructions("identity", "You are North, a coding agent.")
        .section(Section::date(DateStyle::Iso).placement(Placement::Prefix))
        .instructions("project", "Run the tests before you commit.")
        .section(Section::instructions("review", "Do not edit files.").agents(["reviewer"]))
        .section(Section::instructions("tips", "Prefer small diffs, and say why.").optional(1))
        .build()?;

    for (role, budget) in [("coder", 1_000), ("reviewer", 160)] {
        let mut session = Session::new().with_agent(role).with_budget(budget);
        let rendered = prompt.render(&mut session, ["Hello"])?;
        println!("== {role}, {budget} bytes, shed {:?} ==", rendered.shed());
        println!("{}\n", rendered.system());
    }

    clock.set(clock.now().start_of_next_day());
    println!("== after midnight, for a subprocess that takes one system string ==");
    println!("{}", prompt.one_shot(&Session::new().with_agent("coder"))?);
    Ok(())
}
