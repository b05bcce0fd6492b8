//! genai. Its Anthropic adapter moves late system messages to the top and drops text parts in tool
//! messages, so context goes inside the last result's own text.

use dateline::{Error, Prompt, Session};
use genai::chat::ContentPart::{ReasoningContent, ThoughtSignature};
use genai::chat::{ChatMessage, ChatRequest, ChatRole, ContentPart};

/// Adds what is new to `chat`, and sets its system prompt. Call it for every request.
///
/// # Errors
/// As for [`Prompt::render`].
pub fn refresh(
    prompt: &Prompt,
    session: &mut Session,
    chat: &mut ChatRequest,
) -> Result<(), Error> {
    let rendered = prompt.render(session, chat.messages.iter_mut().flat_map(texts))?;
    // Claude refuses thinking that it signed for another prefix. Unsigned reasoning must stay.
    let is_void = |message: &&mut ChatMessage| {
        rendered.rewrote() && message.content.contains_thought_signature()
    };
    for ChatMessage { content, .. } in chat.messages.iter_mut().filter(is_void) {
        let is_kept = |part: &&_| !matches!(part, ThoughtSignature(_) | ReasoningContent(_));
        *content = content.iter().filter(is_kept).cloned().collect();
    }
    let after_tools = chat.messages.last().is_some_and(|last| last.role == ChatRole::Tool);
    let left_over = match chat.messages.last_mut().and_then(|last| texts(last).last()) {
        Some(result) if after_tools => rendered.add_to_result(result),
        Some(words) => {
            rendered.add_to(words);
            None
        }
        None => rendered.turn().map(str::to_owned),
    };
    chat.messages.extend(left_over.map(ChatMessage::user));
    chat.system = Some(rendered.system().to_owned());
    Ok(())
}

/// Unlike genai's own `texts`, this includes tool results.
fn texts(message: &mut ChatMessage) -> impl Iterator<Item = &mut String> {
    let from_user = message.role == ChatRole::User;
    message.content.iter_mut().filter_map(move |part| match part {
        ContentPart::Text(text) if from_user => Some(text),
        ContentPart::ToolResponse(result) => Some(&mut result.content),
        _ => None,
    })
}
