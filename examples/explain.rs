//! Explains every cache miss in a log of one conversation's requests.
//!
//! `cargo run --example explain -- --api anthropic examples/sample-log.jsonl`

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use dateline::check::{Cause, find_break, find_marker_fault};
use dateline::wire::{Api, Wire};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SHAPES: &str =
    r#"  help: check --api; a line is a body, or {"request": {…}, "response": {…}}"#;
/// The check's largest body, and some room for a response.
const LONGEST_LINE: u64 = 160 << 20;

/// Explains every cache miss in a log. Exits 0 when clean, 1 on a finding and 2 on bad input.
#[derive(Parser)]
struct Args {
    /// One request body, or {"request": …, "response": …}, on each line [default: standard input]
    log: Option<PathBuf>,
    /// anthropic, bedrock, gemini, openai-chat or openai-responses
    #[arg(long, default_value = "anthropic")]
    api: Api,
}

/// A line. The request stays raw, because its key order is evidence.
#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    request: Option<&'a RawValue>,
    #[serde(default)]
    response: Value,
}

#[derive(Default)]
struct Tally {
    requests: usize,
    breaks: BTreeMap<Cause, usize>,
    marker_faults: usize,
    prompt_tokens: u128,
    cached_tokens: u128,
}

fn main() -> ExitCode {
    match run(&Args::parse(), &mut io::stdout().lock()) {
        Ok(tally) => ExitCode::from(u8::from(!tally.breaks.is_empty() || tally.marker_faults > 0)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(args: &Args, out: &mut impl Write) -> Result<Tally> {
    let log: Box<dyn Read> = match args.log.as_ref().filter(|path| path.as_os_str() != "-") {
        Some(path) => {
            Box::new(File::open(path).map_err(|error| format!("{}: {error}", path.display()))?)
        }
        None => Box::new(io::stdin()),
    };
    let tally = explain(args.api, BufReader::new(log), out)?;
    summarize(&tally, out)?;
    Ok(tally)
}

fn explain(api: Api, mut log: impl BufRead, out: &mut impl Write) -> Result<Tally> {
    let (mut tally, mut previous, mut line) = (Tally::default(), String::new(), String::new());
    for number in 1_u64.. {
        line.clear();
        let findings = match log.by_ref().take(LONGEST_LINE).read_line(&mut line) {
            Ok(0) => break,
            Ok(length) if length as u64 == LONGEST_LINE => {
                Err("it is over the limit of 160 MiB".into())
            }
            Ok(_) => {
                examine(api, line.trim_start_matches('\u{feff}').trim(), &mut previous, &mut tally)
            }
            Err(error) => Err(error.into()),
        };
        for finding in findings.map_err(|error| format!("line {number}: {error}"))? {
            writeln!(out, "line {number}: {finding}\n")?;
        }
    }
    if tally.requests == 0 {
        return Err("the log holds no request".into());
    }
    Ok(tally)
}

/// Compares one line's request with the `previous` one, and takes its place.
fn examine(api: Api, line: &str, previous: &mut String, tally: &mut Tally) -> Result<Vec<String>> {
    if line.is_empty() {
        return Ok(Vec::new());
    }
    // The parser's own message could quote the line.
    let entry: Entry<'_> = serde_json::from_str(line).map_err(|error| {
        let column = if line.starts_with('{') { error.column() } else { 1 };
        format!("it is not one whole JSON object (column {column}); `jq -c` puts each on a line")
    })?;
    let request = entry.request.map_or(line, RawValue::get);
    let fault = find_marker_fault(api, request).map_err(|error| format!("{error}\n{SHAPES}"))?;
    let broken = if previous.is_empty() { None } else { find_break(api, previous, request)? };
    request.clone_into(previous);

    tally.requests += 1;
    tally.marker_faults += usize::from(fault.is_some());
    if let Some(found) = &broken {
        *tally.breaks.entry(found.cause()).or_default() += 1;
    }
    if let Some(usage) = Wire::new(api).usage(&entry.response) {
        tally.prompt_tokens += u128::from(usage.prompt);
        tally.cached_tokens += u128::from(usage.cached);
    }
    let findings = [broken.map(|found| found.to_string()), fault.map(|fault| fault.to_string())];
    Ok(findings.into_iter().flatten().collect())
}

fn summarize(tally: &Tally, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "requests: {}", tally.requests)?;
    writeln!(out, "breaks: {}", tally.breaks.values().sum::<usize>())?;
    for (cause, count) in &tally.breaks {
        writeln!(out, "  {cause:?}: {count}")?;
    }
    if tally.marker_faults > 0 {
        writeln!(out, "marker faults: {}", tally.marker_faults)?;
    }
    let (cached, all) = (tally.cached_tokens, tally.prompt_tokens);
    if let Some(percent) = (cached * 100).checked_div(all) {
        writeln!(out, "cached: {percent}% ({cached} of {all} prompt tokens)")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("sample-log.jsonl");

    fn output(log: &str) -> Result<String> {
        let mut out = Vec::new();
        summarize(&explain(Api::Anthropic, log.as_bytes(), &mut out)?, &mut out)?;
        Ok(String::from_utf8(out)?)
    }

    #[test]
    fn the_docs_show_the_samples_output() {
        let shown = format!("```text\n{}```", output(SAMPLE).unwrap());
        assert!(include_str!("../docs/check.md").contains(&shown), "{shown}");
    }

    #[test]
    fn line_ends_and_blank_lines_change_only_line_numbers() {
        let clean = output(SAMPLE).unwrap();
        assert_eq!(
            output(&format!("\u{feff}{} \r\n", SAMPLE.replace('\n', "\r\n"))).unwrap(),
            clean
        );
        let spaced = output(&SAMPLE.replace('\n', "\n\n")).unwrap();
        assert!(spaced.starts_with("line 5: "));
        let unnumbered = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
        assert_eq!(unnumbered(&spaced), unnumbered(&clean));
    }

    #[test]
    fn a_bare_body_is_a_line_and_its_markers_are_checked() {
        let printed = output(r#"{"messages": [{"role": "user", "content": "Hi"}]}"#).unwrap();
        assert!(
            printed.starts_with("line 1: no cache marker")
                && printed.ends_with("marker faults: 1\n")
        );
    }

    #[test]
    fn bad_input_is_named() {
        let first = SAMPLE.lines().next().unwrap();
        for bad in ["{", "\"private\"", r#"{"request": {"contents": []}}"#] {
            let message = output(&format!("{first}\n\n{bad}")).unwrap_err().to_string();
            assert!(message.starts_with("line 3: ") && !message.contains("private"), "{message}");
        }
        assert!(output("\n").is_err());
    }
}
