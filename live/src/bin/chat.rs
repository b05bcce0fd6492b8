//! A terminal chat with any Chat Completions or Anthropic-style server.
//!
//! `cargo run --example chat -- http://127.0.0.1:8080/v1 MODEL --save chat.json`

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fs};

use clap::{Parser, ValueEnum};
use dateline::wire::{Api, Wire};
use dateline::{Clock, FixedClock, Moment, Prompt, PromptBuilder, Session, SystemClock, date_line};
use jiff::{Span, SpanRelativeTo};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const COMMANDS: &str =
    "/prompt previews the next request; /zone NAME and /skip 1d move the session; /quit";

/// Chats with a model that knows the date. A key, if needed, is read from `DATELINE_API_KEY`.
#[derive(Parser)]
#[command(after_help = COMMANDS)]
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
#[derive(Clone, Default, Deserialize, Serialize)]
struct Conversation {
    style: Style,
    session: Session,
    history: Vec<Value>,
    seconds_skipped: i64,
}

struct Chat {
    args: Args,
    key: Option<String>,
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
        if !args.base_url.contains("://") {
            return Err("the base URL must start with http:// or https://".into());
        }
        let (api, limit) = match args.api {
            Style::OpenaiChat => (Api::OpenAiChat, "max_completion_tokens"),
            Style::Anthropic => (Api::Anthropic, "max_tokens"),
        };
        let real_time = SystemClock::local()?;
        let clock = FixedClock::new(real_time.now());
        let builder = PromptBuilder::new(clock.clone());
        Ok(Self {
            key: env::var("DATELINE_API_KEY")
                .ok()
                .map(|key| key.trim().to_owned())
                .filter(|key| !key.is_empty()),
            wire: Wire::new(api),
            params: json!({"model": args.model, limit: args.max_tokens}),
            prompt: builder.instructions("identity", "You are a helpful assistant.").build()?,
            args,
            real_time,
            clock,
        })
    }

    fn run(&self) -> Result<()> {
        let mut conversation = self.load()?;
        self.save(&conversation)?;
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
                Err(error) => self.report(&*error),
            }
            if let Err(error) = self.save(&conversation) {
                self.report(&*error);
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
        let response = self.post(&self.body(conversation, words)?)?;
        // Kept as it came, so that signed thinking stays valid.
        let reply = match self.args.api {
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
        conversation.history.push(reply);
        Ok(())
    }

    fn post(&self, body: &Value) -> Result<Value> {
        // A redirect would carry the key to a host that the user did not name.
        let config = ureq::config::Config::builder().max_redirects(0).http_status_as_error(false);
        let agent = config.timeout_global(Some(Duration::from_secs(600))).build().new_agent();
        let base = self.args.base_url.trim().trim_end_matches('/');
        let version = if base.matches('/').count() > 2 { "" } else { "/v1" };
        let (path, header, scheme) = match self.args.api {
            Style::OpenaiChat => ("chat/completions", "authorization", "Bearer "),
            Style::Anthropic => ("messages", "x-api-key", ""),
        };
        let mut request = agent.post(format!("{base}{version}/{path}"));
        if self.args.api == Style::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        if let Some(key) = &self.key {
            request = request.header(header, format!("{scheme}{key}"));
        }
        let mut response = request.send_json(body).map_err(|error| format!("{base}: {error}"))?;
        let (status, text) = (response.status(), response.body_mut().read_to_string()?);
        let parsed = serde_json::from_str(&text).ok().filter(|_| status.is_success());
        Ok(parsed.ok_or_else(|| format!("the server answered {status}: {text}"))?)
    }

    /// Servers quote a wrong key back.
    fn report(&self, error: &dyn Error) {
        let message = error.to_string();
        eprintln!(
            "error: {}",
            self.key.as_ref().map_or(message.clone(), |key| message.replace(key, "(key)"))
        );
    }

    fn load(&self) -> Result<Conversation> {
        let Some(path) = self.args.save.as_ref().filter(|path| path.exists()) else {
            return Ok(Conversation { style: self.args.api, ..Conversation::default() });
        };
        let read = || -> Result<Conversation> { Ok(serde_json::from_slice(&fs::read(path)?)?) };
        let saved =
            read().map_err(|error| format!("cannot resume from {}: {error}", path.display()))?;
        if saved.style != self.args.api {
            return Err(format!("{} was saved with the other --api", path.display()).into());
        }
        Ok(saved)
    }

    /// Replaces the file in one step, so that a crash cannot leave half of it.
    fn save(&self, conversation: &Conversation) -> Result<()> {
        let Some(path) = &self.args.save else { return Ok(()) };
        let write = || -> Result<fs::File> {
            let file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
            fs::write(&file, serde_json::to_vec_pretty(conversation)?)?;
            Ok(file.persist(path)?)
        };
        write().map_err(|error| format!("cannot save to {}: {error}", path.display()))?;
        Ok(())
    }
}
