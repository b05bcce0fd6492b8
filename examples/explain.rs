//! Accounts for every cache miss in a log of requests. It is a thin command over `check::Audit`.
//!
//! `cargo run --example explain -- examples/sample-log.jsonl`

use std::error::Error;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use dateline::check::{Audit, Finding, Summary};
use dateline::wire::Api;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Accounts for every cache miss in a log. Exits 0 when clean, 1 on a finding and 2 on bad input.
#[derive(Parser)]
#[command(name = "explain")]
struct Args {
    /// JSON objects, each a request body or {"request": …, "response": …} [default: standard input]
    log: Option<PathBuf>,
    /// For entries that name none: anthropic, bedrock, gemini, gemini-interactions, openai-chat or
    /// openai-responses
    #[arg(long, default_value = "anthropic")]
    api: Api,
    /// Print a JSON object for each finding, and then one for the summary
    #[arg(long)]
    json: bool,
    /// Dollars per million input tokens, to add the money lost
    #[arg(long, value_parser = price)]
    price: Option<f64>,
}

fn price(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.trim().trim_start_matches('$').parse().ok();
    number.filter(|price: &f64| price.is_finite() && *price >= 0.0).ok_or("write it like 3 or 0.25")
}

fn main() -> ExitCode {
    let args = Args::parse();
    match open(&args).and_then(|log| explain(&args, log, &mut io::stdout().lock())) {
        Ok(summary) => ExitCode::from(u8::from(!summary.causes().is_empty())),
        Err(error) => {
            show_progress("");
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn open(args: &Args) -> Result<Box<dyn Read>> {
    Ok(match args.log.as_ref().filter(|path| path.as_os_str() != "-") {
        Some(path) => {
            Box::new(File::open(path).map_err(|error| format!("{}: {error}", path.display()))?)
        }
        None => Box::new(io::stdin()),
    })
}

fn explain(args: &Args, log: impl Read, out: &mut impl Write) -> Result<Summary> {
    let mut audit = Audit::new(args.api);
    for (request, entry) in (1_u64..).zip(audit.read_log(log)) {
        let (line, outcome) = entry?;
        for finding in &outcome.findings {
            show_progress("");
            if args.json {
                writeln!(out, "{}", finding_json(args, line, request, finding))?;
            } else {
                writeln!(out, "line {line}, request {request}: {finding}\n")?;
            }
        }
        if request % 100 == 0 {
            show_progress(&format!("{request} requests read"));
        }
    }
    show_progress("");
    let summary = audit.summary();
    if summary.requests == 0 {
        return Err("the log holds no request".into());
    }
    if args.json {
        writeln!(out, "{}", json!({"summary": summary_json(args, summary)}))?;
    } else {
        write_summary(args, summary, out)?;
    }
    Ok(summary.clone())
}

/// Replaces the terminal's current line.
fn show_progress(text: &str) {
    if io::stderr().is_terminal() {
        eprint!("\r\x1b[K{text}");
    }
}

#[expect(clippy::cast_precision_loss, reason = "no log has 2^52 tokens")]
fn dollars(args: &Args, tokens: u64) -> Option<f64> {
    args.price.map(|price| price * tokens as f64 / 1e6)
}

fn with_loss(args: &Args, mut object: Value, tokens: u64) -> Value {
    object["lost_tokens"] = tokens.into();
    if let Some(dollars) = dollars(args, tokens) {
        object["lost_dollars"] = dollars.into();
    }
    object
}

fn finding_json(args: &Args, line: u64, request: u64, finding: &Finding) -> Value {
    let object = json!({
        "line": line,
        "request": request,
        "cause": finding.cause.name(),
        "path": finding.path,
        "detail": finding.detail,
        "predicted": finding.predicted,
        "server_reason": finding.server_reason,
        "remedy": finding.cause.remedy(),
    });
    with_loss(args, object, finding.lost_tokens)
}

fn summary_json(args: &Args, summary: &Summary) -> Value {
    let causes = summary.causes().into_iter();
    let object = json!({
        "requests": summary.requests,
        "failed_requests": summary.failed_requests,
        "estimated_requests": summary.estimated_requests,
        "conversations": summary.conversations,
        "prompt_tokens": summary.prompt_tokens,
        "cached_tokens": summary.cached_tokens,
        "causes": causes.map(|(cause, lost)| with_loss(args, json!({"cause": cause.name()}), lost)).collect::<Value>(),
    });
    with_loss(args, object, summary.lost_tokens())
}

fn write_summary(args: &Args, summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let loss = |tokens| match dollars(args, tokens) {
        Some(dollars) => format!("{tokens} tokens (${dollars:.4})"),
        None => format!("{tokens} tokens"),
    };
    writeln!(out, "requests: {}", summary.requests)?;
    for (count, what) in [
        (summary.failed_requests, "failed"),
        (summary.estimated_requests, "without usage, so estimated"),
    ] {
        if count > 0 {
            writeln!(out, "  {what}: {count}")?;
        }
    }
    writeln!(out, "conversations: {}", summary.conversations)?;
    let (cached, all) = (summary.cached_tokens, summary.prompt_tokens);
    if let Some(percent) = (u128::from(cached) * 100).checked_div(all.into()) {
        writeln!(out, "cached: {percent}% ({cached} of {all} prompt tokens)")?;
    }
    writeln!(out, "lost: {}", loss(summary.lost_tokens()))?;
    summary
        .causes()
        .into_iter()
        .try_for_each(|(cause, lost)| writeln!(out, "  {}: {}", cause.name(), loss(lost)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("sample-log.jsonl");

    fn output(flags: &[&str], log: &str) -> Result<String> {
        let mut out = Vec::new();
        explain(&Args::try_parse_from(["explain"].iter().chain(flags))?, log.as_bytes(), &mut out)?;
        Ok(String::from_utf8(out)?)
    }

    #[test]
    fn the_docs_show_the_samples_output() {
        let shown = format!("```text\n{}```", output(&[], SAMPLE).unwrap());
        assert!(include_str!("../docs/check.md").contains(&shown), "{shown}");
    }

    #[test]
    fn json_has_an_object_for_each_finding_and_then_the_summary() {
        let printed = output(&["--json", "--price", "$5"], SAMPLE).unwrap();
        let lines: Vec<Value> = printed.lines().map(|line| line.parse().unwrap()).collect();
        let (summary, findings) = lines.split_last().unwrap();
        let found: Vec<_> = findings
            .iter()
            .map(|found| json!([found["line"], found["cause"], found["lost_tokens"]]))
            .collect();
        assert_eq!(
            json!(found),
            json!([[3, "timestamp", 1242], [5, "expired", 1306], [6, "order", 1338]])
        );
        let summary = &summary["summary"];
        assert_eq!(
            json!([summary["requests"], summary["conversations"], summary["lost_tokens"]]),
            json!([6, 1, 3886])
        );
        assert_eq!(summary["lost_dollars"], 0.01943);
    }

    #[test]
    fn an_empty_log_and_a_bad_price_are_refused() {
        assert!(output(&[], "\n[]\n").unwrap_err().to_string().contains("no request"));
        assert!(
            output(&["--price", "NaN"], SAMPLE).unwrap_err().to_string().contains("write it like")
        );
    }
}
