//! A terminal chat with any Chat Completions or Anthropic-style server.
//!
//! `cargo run -p dateline-live -- http://127.0.0.1:8080/v1 MODEL --save chat.json`

mod save_file;
mod server;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use dateline::wire::{Api, Wire};
use dateline::{
    Clock, FixedClock, Moment, Prompt, PromptBuilder, Section, Session, SystemClock, date_line,
};
use jiff::{Span, SpanRelativeTo};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::save_file::SaveFile;
use crate::server::Server;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const COMMANDS: &str =
    "/prompt previews the next request; /zone NAME and /skip 1d move the session; /quit";

/// Chats with a model that knows the date. A key, if needed, is read from `DATELINE_API_KEY`.
#[derive(Parser)]
#[command(name = "chat", after_help = COMMANDS)]
struct Args {
    /// Such as `http://127.0.0.1:8080/v1`
    base_url: String,
    /// The model's name on that server
    model: String,
    /// The server's request format
    #[arg(long, default_value = "openai-chat", ignore_case = true)]
    api: Style,
    /// Resume from this file, and keep the conversation in it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// The longest reply
    #[arg(long, default_value_t = 1024)]
    max_tokens: u32,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize, ValueEnum)]
enum Style {
    #[default]
    OpenaiChat,
    Anthropic,
}

/// Everything that outlives a run.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
struct Conversation {
    style: Style,
    session: Session,
    history: Vec<Value>,
    seconds_skipped: i64,
}

struct Chat {
    args: Args,
    server: Server,
    wire: Wire,
    params: Value,
    real_time: SystemClock,
    /// The real time plus what was skipped.
    clock: FixedClock,
    prompt: Prompt,
}

fn main() -> ExitCode {
    let outcome = Chat::new(Args::parse()).and_then(|chat| chat.run());
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

impl Chat {
    fn new(args: Args) -> Result<Self> {
        let server = Server::new(&args.base_url, args.api)?;
        let api = match args.api {
            Style::OpenaiChat => Api::OpenAiChat,
            Style::Anthropic => Api::Anthropic,
        };
        let real_time = SystemClock::local()?;
        let clock = FixedClock::new(real_time.now());
        let builder = PromptBuilder::new(clock.clone());
        Ok(Self {
            wire: Wire::new(api),
            params: json!({"model": args.model, server.max_tokens_key(): args.max_tokens}),
            prompt: builder
                .instructions("identity", "You are a helpful assistant.")
                .section(Section::time())
                .build()?,
            args,
            server,
            real_time,
            clock,
        })
    }

    fn run(&self) -> Result<()> {
        let (mut file, mut conversation) = self.load()?;
        println!("{COMMANDS}");
        let mut lines = io::stdin().lines();
        loop {
            print!("> ");
            io::stdout().flush()?;
            let Some(line) = lines.next().transpose()? else { return Ok(()) };
            if line.trim().eq_ignore_ascii_case("/quit") {
                return Ok(());
            }
            // Work on a copy, so that a failure leaves the conversation as it was.
            let mut next = conversation.clone();
            match self.handle(&mut next, line.trim()) {
                Ok(()) => conversation = next,
                Err(error) => eprintln!("error: {}", self.server.redact(&error.to_string())),
            }
            if let Some(Err(error)) = file.as_mut().map(|file| file.save(&conversation)) {
                eprintln!("error: cannot save: {error}");
            }
        }
    }

    fn handle(&self, conversation: &mut Conversation, line: &str) -> Result<()> {
        let (command, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match command.to_lowercase().as_str() {
            "" => return Ok(()),
            "/prompt" => {
                let body = self.body(&mut conversation.clone(), "(your next message)")?;
                println!("{body:#}");
                return Ok(());
            }
            "/zone" => conversation.session.set_zone(argument.parse()?),
            "/skip" => {
                let span = argument.trim().to_lowercase().parse::<Span>();
                let skip =
                    span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
                let skip = skip.map_err(|_| "write it like /skip 2w, /skip 1d or /skip 3h")?;
                conversation.seconds_skipped += skip.as_secs();
            }
            // A path, unlike a command, is something to talk about.
            unknown if unknown.rfind('/') == Some(0) => println!("{COMMANDS}"),
            _ => return self.ask(conversation, line),
        }
        println!("{}", date_line(self.now(conversation)?));
        Ok(())
    }

    fn now(&self, conversation: &Conversation) -> Result<Moment> {
        let real = self.real_time.now();
        let zone = conversation.session.zone().unwrap_or(real.zone()).clone();
        Ok(Moment::from_unix(
            real.unix_seconds().saturating_add(conversation.seconds_skipped),
            zone,
        )?)
    }

    /// Adds the user's words to the history, and returns the request for them.
    fn body(&self, conversation: &mut Conversation, words: &str) -> Result<Value> {
        self.clock.set(self.now(conversation)?);
        let Conversation { session, history, .. } = conversation;
        history.push(json!({"role": "user", "content": words}));
        Ok(serde_json::to_value(self.wire.request(
            &self.prompt,
            session,
            history,
            &self.params,
        )?)?)
    }

    fn ask(&self, conversation: &mut Conversation, words: &str) -> Result<()> {
        let response = self.server.post(&self.body(conversation, words)?)?;
        // Kept as it came, so that signed thinking stays valid.
        let mut reply = match self.args.api {
            Style::OpenaiChat => response["choices"][0]["message"].clone(),
            Style::Anthropic => json!({"role": "assistant", "content": response["content"]}),
        };
        let text: String = match &reply["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().unwrap_or_default().to_owned(),
        };
        if text.trim().is_empty() {
            return Err(format!("the server sent no text: {response}").into());
        }
        println!("{text}");
        if let Some(usage) = self.wire.usage(&response) {
            println!(
                "[{} tokens cached, {} new]",
                usage.cached,
                usage.prompt.saturating_sub(usage.cached)
            );
        }
        // Some servers leave the role out.
        reply["role"] = "assistant".into();
        conversation.history.push(reply);
        Ok(())
    }

    fn load(&self) -> Result<(Option<SaveFile>, Conversation)> {
        let new = Conversation { style: self.args.api, ..Conversation::default() };
        let Some(path) = &self.args.save else { return Ok((None, new)) };
        let file = SaveFile::open(path)
            .map_err(|error| format!("cannot use {}: {error}", path.display()))?;
        let conversation = file.conversation().cloned().unwrap_or(new);
        if conversation.style != self.args.api {
            return Err(format!("{} was saved with the other --api", path.display()).into());
        }
        Ok((Some(file), conversation))
    }
}
