//! Each recipe, in its library's own tool loop, across two midnights.

mod mock;

use dateline::wire::Api;
use dateline::{Session, SharedSession};
use dateline_harnesses::{with_async_openai, with_genai, with_rig};
use serde_json::json;

use crate::mock::{Provider, TURNS};

#[tokio::test]
async fn async_openai() {
    use async_openai::config::OpenAIConfig;
    use async_openai::types::chat::{
        ChatCompletionMessageToolCalls as Call, ChatCompletionRequestAssistantMessage as Reply,
        ChatCompletionRequestMessage as Message, ChatCompletionRequestToolMessage as Tool,
        CreateChatCompletionRequest as Request,
    };

    let provider = Provider::start(Api::OpenAiChat).await;
    let config = OpenAIConfig::new().with_api_base(provider.url()).with_api_key("none");
    let client = async_openai::Client::with_config(config);
    let (mut session, mut history) = (Session::new(), Vec::new());
    for words in TURNS {
        history.push(Message::User(words.into()));
        while !matches!(history.last(), Some(Message::Assistant(_))) {
            let messages =
                with_async_openai::messages(&provider.prompt, &mut session, &mut history).unwrap();
            let request = Request { model: "m".into(), messages, ..Request::default() };
            let reply = client.chat().create(request).await.unwrap().choices.remove(0).message;
            let (content, tool_calls) = (reply.content.map(Into::into), reply.tool_calls.clone());
            history.push(Reply { content, tool_calls, ..Reply::default() }.into());
            for call in reply.tool_calls.into_iter().flatten() {
                let Call::Function(call) = call else { panic!("the script calls functions") };
                history.push(Tool { content: "ok".into(), tool_call_id: call.id }.into());
            }
        }
    }
    provider.assert_fresh_and_cached().await;
}

#[tokio::test]
async fn genai() {
    use genai::adapter::AdapterKind;
    use genai::chat::{ChatMessage, ChatRequest, ChatRole, ToolResponse};
    use genai::resolver::{AuthData, Endpoint};

    for (api, adapter) in
        [(Api::Anthropic, AdapterKind::Anthropic), (Api::OpenAiChat, AdapterKind::OpenAI)]
    {
        let provider = Provider::start(api).await;
        let target = genai::ServiceTarget {
            endpoint: Endpoint::from_owned(provider.url() + "/"),
            auth: AuthData::from_single("none"),
            model: genai::ModelIden::new(adapter, "m"),
        };
        let client = genai::Client::builder().build().unwrap();
        let (mut session, mut chat) = (Session::new(), ChatRequest::default());
        for words in TURNS {
            chat.messages.push(ChatMessage::user(words));
            while chat.messages.last().unwrap().role != ChatRole::Assistant {
                with_genai::refresh(&provider.prompt, &mut session, &mut chat).unwrap();
                let reply = client.exec_chat(target.clone(), chat.clone(), None).await.unwrap();
                let results: Vec<_> = (reply.tool_calls().iter())
                    .map(|call| ToolResponse::from_tool_call(call, "ok"))
                    .collect();
                chat.messages.push(ChatMessage::assistant(reply.content));
                chat.messages.extend((!results.is_empty()).then(|| results.into()));
            }
        }
        provider.assert_fresh_and_cached().await;

        chat.messages.push(ChatMessage::user("More"));
        with_genai::refresh(&provider.deploy(), &mut session, &mut chat).unwrap();
        client.exec_chat(target, chat, None).await.unwrap();
        provider.assert_thinking_was_dropped().await;
    }
}

#[tokio::test]
async fn rig() {
    use rig::agent::AgentBuilder;
    use rig::providers::{anthropic::AnthropicConfig, openai::OpenAIConfig};
    use rig::tool::{DynamicTool, ToolOutput};

    for api in [Api::Anthropic, Api::OpenAiChat] {
        let provider = Provider::start(api).await;
        let builder = if api == Api::Anthropic {
            AgentBuilder::new(
                AnthropicConfig::new("none").with_base_url(provider.url()).client().completion("m"),
            )
        } else {
            AgentBuilder::new(
                OpenAIConfig::new("none").with_base_url(provider.url()).client().chat("m"),
            )
        };
        let read = DynamicTool::new(
            "read".try_into().unwrap(),
            "Reads.",
            json!({"type": "object"}),
            |_| Box::pin(async { Ok(ToolOutput::json(json!({"lines": 3}))) }),
        );
        let agent = builder.max_tokens(64).default_max_turns(5).dynamic_tool(read).build();
        let shared = SharedSession::new(provider.prompt.clone(), Session::new());
        let (dateline, mut history) = (with_rig::Dateline(shared), Vec::new());
        for words in TURNS {
            dateline.turn(&agent, &mut history, words.into()).await.unwrap();
        }
        provider.assert_fresh_and_cached().await;

        let shared =
            SharedSession::new(provider.deploy(), dateline.0.update(|session| session.clone()));
        with_rig::Dateline(shared).turn(&agent, &mut history, "More".into()).await.unwrap();
        provider.assert_thinking_was_dropped().await;
    }
}
