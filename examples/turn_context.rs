//! The time of day in a block that is kept on the turn's message, and never in the prefix.
//!
//! It uses the host's zone, as on a laptop. Pass `--server` for UTC.

use dateline::{DateStyle, Error, Placement, PromptBuilder, Section, Session, SystemClock};

fn main() -> Result<(), Error> {
    let on_server = std::env::args().any(|argument| argument == "--server");
    let clock = if on_server { SystemClock::utc() } else { SystemClock::local()? };
    let team = Section::instructions("support", "Escalate refunds over 100 euros.")
        .agents(["triage", "billing"])
        .placement(Placement::Turn);
    let prompt = PromptBuilder::new(clock)
        .instructions("identity", "You are North.")
        .section(Section::date(DateStyle::WithTime))
        .section(team)
        .build()?;

    let mut session = Session::new().with_agent("triage");
    let mut message = String::from("Where is my order?");
    prompt.render(&mut session, [&message])?.add_to(&mut message);
    println!("== the message, as sent and kept ==\n{message}\n");

    // A preview renders a clone. Within the same minute there is nothing to tell.
    let texts = [&message, "It was order 17."];
    println!("== the next turn ==\n{}\n", prompt.render(&mut session.clone(), texts)?);

    session.set_agent("sales");
    println!("== after a hand-off to another team ==\n{}", prompt.render(&mut session, texts)?);
    Ok(())
}
