//! async-openai. The blocks go straight into the typed messages, since a round trip through JSON
//! would drop the fields that those types do not know. They hold no thinking, so a rewrite needs no
//! care here.

use async_openai::types::chat::{
    ChatCompletionRequestMessage as Message, ChatCompletionRequestToolMessageContent as Tool,
    ChatCompletionRequestToolMessageContentPart as ToolPart,
    ChatCompletionRequestUserMessageContent as User,
    ChatCompletionRequestUserMessageContentPart as UserPart,
};
use dateline::{Error, Prompt, Session};

/// Adds what is new to `history`, and returns the messages to send. Call it for every request.
///
/// # Errors
/// As for [`Prompt::render`].
pub fn messages(
    prompt: &Prompt,
    session: &mut Session,
    history: &mut Vec<Message>,
) -> Result<Vec<Message>, Error> {
    let rendered = prompt.render(session, history.iter_mut().flat_map(texts))?;
    let after_tools = matches!(history.last(), Some(Message::Tool(_)));
    let mut left_over = None;
    match history.last_mut().and_then(|last| texts(last).pop()) {
        Some(result) if after_tools => left_over = rendered.add_to_result(result),
        Some(words) => rendered.add_to(words),
        None => left_over = rendered.turn().map(str::to_owned),
    }
    history.extend(left_over.map(|blocks| Message::User(blocks.into())));
    Ok([&[Message::System(rendered.system().into())], &history[..]].concat())
}

fn texts(message: &mut Message) -> Vec<&mut String> {
    match message {
        Message::User(user) => match &mut user.content {
            User::Text(text) => vec![text],
            User::Array(parts) => parts.iter_mut().filter_map(user_text).collect(),
        },
        Message::Tool(tool) => match &mut tool.content {
            Tool::Text(text) => vec![text],
            Tool::Array(parts) => parts.iter_mut().map(|ToolPart::Text(p)| &mut p.text).collect(),
        },
        _ => Vec::new(),
    }
}

fn user_text(part: &mut UserPart) -> Option<&mut String> {
    if let UserPart::Text(part) = part { Some(&mut part.text) } else { None }
}
