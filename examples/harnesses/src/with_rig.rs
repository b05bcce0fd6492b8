//! rig. Its `dynamic_context` and preamble patches are not stored, and rewrite the prefix. The
//! user's message and an `on_outcome` rewrite are stored, so the blocks go there.

use std::sync::{Mutex, PoisonError};

use dateline::{Prompt, Session};
use rig::agent::{Agent, AgentHook, HookContext, OutcomeAction, OutcomeEvent};
use rig::message::{Message, ToolResultContent, UserContent};
use rig::tool::ToolOutput;

/// Runs one user turn, its tool loop included, and adds it to `history`.
///
/// # Errors
/// If the render or the run fails.
pub async fn chat(
    agent: &Agent,
    prompt: &Prompt,
    session: &mut Session,
    history: &mut Vec<Message>,
    mut words: String,
) -> Result<String, Box<dyn std::error::Error + Send + Sync>> {
    let mut told: Vec<_> = history.iter().flat_map(texts).collect();
    let rendered = prompt.render(session, told.iter().chain([&words]))?;
    rendered.add_to(&mut words);
    told.push(words.clone());
    let hook = InToolLoop(prompt.clone(), Mutex::new((session.clone(), told)));
    let run = agent.prompt(words).preamble(rendered.system()).history(history.clone());
    // One tool at a time, so that the hook sees the results in their stored order.
    let response = run.tool_concurrency(1).add_hook(hook).await?;
    history.extend_from_slice(response.messages());
    Ok(response.output())
}

/// `on_outcome` sees no history, so the hook keeps the texts and tells nothing twice.
struct InToolLoop(Prompt, Mutex<(Session, Vec<String>)>);

impl AgentHook for InToolLoop {
    async fn on_outcome(&self, _: &HookContext, event: OutcomeEvent<'_>) -> OutcomeAction {
        let Some(result) = event.tool_result() else { return OutcomeAction::proceed() };
        let (session, told) = &mut *self.1.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut content, mut blocks) = (result.output().as_content().to_vec(), String::new());
        told.extend(content.iter().filter_map(|part| Some(part.as_text()?.to_owned())));
        // Instruction blocks need user text, so they wait for the next turn.
        let _ = match self.0.render(session, &*told) {
            Ok(rendered) => rendered.add_to_result(&mut blocks),
            Err(error) => return OutcomeAction::stop(error.to_string()),
        };
        content.extend((!blocks.is_empty()).then(|| ToolResultContent::text(&blocks)));
        told.push(blocks);
        let rewrite = |output| OutcomeAction::rewrite_tool_output(&event, output);
        ToolOutput::content(content).map_or(OutcomeAction::proceed(), rewrite)
    }
}

fn texts(message: &Message) -> Vec<String> {
    let Message::User { content } = message else { return Vec::new() };
    let texts = content.iter().flat_map(|part| match part {
        UserContent::Text(text) => vec![text.text.as_str()],
        UserContent::ToolResult(result) => {
            result.content.iter().filter_map(ToolResultContent::as_text).collect()
        }
        _ => Vec::new(),
    });
    texts.map(str::to_owned).collect()
}
