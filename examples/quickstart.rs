//! Prints today's date line, then walks a conversation across midnight. Needs no key or network.

use std::time::Duration;

use dateline::{Clock, Error, FixedClock, PromptBuilder, Session, SystemClock, date_line};

fn main() {
    if let Err(error) = run() {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}

fn run() -> Result<(), Error> {
    println!("Right now: {}", date_line(SystemClock::local()?.now()));

    let clock = FixedClock::at("2026-10-17T23:55:00+02:00[Europe/Berlin]")?;
    let prompt =
        PromptBuilder::new(clock.clone()).instructions("identity", "You are North.").build()?;
    let mut session = Session::new();
    let mut history = Vec::new();
    let mut last_prefix = String::new();

    for words in ["What day is it?", "Plan my weekend.", "Is it still Saturday?"] {
        let mut message = String::from(words);
        let rendered = prompt.render(&mut session, history.iter().chain([&message]))?;
        rendered.add_to(&mut message);

        println!("\n== {} ==", rendered.now());
        if rendered.system() == last_prefix {
            println!("[system] unchanged, so the cache holds");
        } else {
            println!("[system]\n{}", rendered.system());
        }
        println!("[user]\n{message}");

        rendered.system().clone_into(&mut last_prefix);
        history.push(message);
        clock.advance(Duration::from_secs(3 * 60));
    }
    Ok(())
}
