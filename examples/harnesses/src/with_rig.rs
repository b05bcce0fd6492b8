//! rig. Its `dynamic_context` and preamble patches are not stored, and rewrite the prefix. The
//! user's message and an `on_outcome` rewrite are stored, so the blocks go there.

use dateline::SharedSession;
use rig::agent::{Agent, AgentHook, HookContext, OutcomeAction, OutcomeEvent};
use rig::message::{AssistantContent, Message, ToolResultContent as Part, UserContent};
use rig::tool::ToolOutput;

type Answer = Result<String, Box<dyn std::error::Error + Send + Sync>>;

/// Tells a rig agent what is new, at each user turn and after each tool.
#[derive(Clone)]
pub struct Dateline(pub SharedSession);

impl Dateline {
    /// Runs one user turn, its tool loop included, and adds it to `chat`.
    ///
    /// # Errors
    /// If the render or the run fails.
    pub async fn turn(&self, agent: &Agent, chat: &mut Vec<Message>, mut words: String) -> Answer {
        let rendered = self.0.start_turn(chat.iter().flat_map(texts), &mut words)?;
        // Claude refuses thinking that it signed for another prefix. Leave this out for a model
        // that needs its reasoning back, such as DeepSeek.
        for message in chat.iter_mut().filter(|_| rendered.rewrote()) {
            let Message::Assistant(reply) = message else { continue };
            reply.content.retain(|part| !matches!(part, AssistantContent::Reasoning(_)));
        }
        let run = agent.prompt(words).preamble(rendered.system()).history(chat.clone());
        // One tool at a time, so that the hook sees the results in their stored order.
        let response = run.tool_concurrency(1).add_hook(self.clone()).await?;
        chat.extend_from_slice(response.messages());
        Ok(response.output())
    }
}

impl AgentHook for Dateline {
    async fn on_outcome(&self, _: &HookContext, event: OutcomeEvent<'_>) -> OutcomeAction {
        let Some(result) = event.tool_result() else { return OutcomeAction::proceed() };
        let mut parts = result.output().as_content().to_vec();
        match self.0.after_result(parts.iter().filter_map(Part::as_text)) {
            Ok(blocks) => parts.extend(blocks.map(Part::text)),
            Err(error) => return OutcomeAction::stop(error.to_string()),
        }
        let rewrite = |output| OutcomeAction::rewrite_tool_output(&event, output);
        ToolOutput::content(parts).map_or(OutcomeAction::proceed(), rewrite)
    }
}

fn texts(message: &Message) -> impl Iterator<Item = &str> {
    let parts = if let Message::User { content } = message { &content[..] } else { &[] };
    parts.iter().flat_map(|part| match part {
        UserContent::Text(text) => vec![text.text.as_str()],
        UserContent::ToolResult(tool) => tool.content.iter().filter_map(Part::as_text).collect(),
        _ => Vec::new(),
    })
}
