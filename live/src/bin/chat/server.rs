//! Posting a request, without ever printing a credential.

use std::env;
use std::time::Duration;

use serde_json::Value;
use ureq::http::Uri;

use crate::{Result, Style};

pub struct Server {
    style: Style,
    url: Uri,
    key: Option<String>,
}

impl Server {
    pub fn new(base_url: &str, style: Style) -> Result<Self> {
        let base = base_url.trim().trim_end_matches('/');
        let version = if base.matches('/').count() > 2 { "" } else { "/v1" };
        let path = match style {
            Style::OpenaiChat => "chat/completions",
            Style::Anthropic => "messages",
        };
        let url = format!("{base}{version}/{path}")
            .parse()
            .ok()
            .filter(|url: &Uri| url.scheme().is_some());
        let key = env::var("DATELINE_API_KEY").ok().map(|key| key.trim().to_owned());
        Ok(Self {
            style,
            url: url.ok_or("write the base URL like http://127.0.0.1:8080/v1")?,
            key: key.filter(|key| !key.is_empty()),
        })
    }

    fn host(&self) -> &str {
        self.url.host().unwrap_or_default()
    }

    /// OpenAI's newer models refuse the old name, and other servers refuse or ignore the new one.
    pub fn max_tokens_key(&self) -> &'static str {
        let is_openai = [".openai.com", ".azure.com"]
            .iter()
            .any(|end| self.host().to_lowercase().ends_with(end));
        if self.style == Style::OpenaiChat && is_openai {
            "max_completion_tokens"
        } else {
            "max_tokens"
        }
    }

    pub fn post(&self, body: &Value) -> Result<Value> {
        // A redirect would carry the key to a host that the user did not name.
        let config = ureq::config::Config::builder().max_redirects(0).http_status_as_error(false);
        let agent = config.timeout_global(Some(Duration::from_mins(10))).build().new_agent();
        let mut request = agent.post(&self.url);
        if self.style == Style::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        request = match (&self.key, self.style) {
            (Some(key), Style::OpenaiChat) => {
                request.header("authorization", format!("Bearer {key}"))
            }
            (Some(key), Style::Anthropic) => request.header("x-api-key", key),
            (None, _) => request,
        };
        let mut response =
            request.send_json(body).map_err(|error| format!("{}: {error}", self.host()))?;
        let (status, text) = (response.status(), response.body_mut().read_to_string()?);
        match text.parse::<Value>() {
            Ok(json) if status.is_success() => Ok(json),
            // Written again, so that no escape hides a key from `redact`.
            json => Err(format!(
                "the server answered {status}: {}",
                json.map_or(text, |json| json.to_string())
            )
            .into()),
        }
    }

    /// Servers quote a wrong key back.
    pub fn redact(&self, message: &str) -> String {
        let user = self
            .url
            .authority()
            .and_then(|authority| authority.as_str().rsplit_once('@'))
            .map(|parts| parts.0);
        let password = user.map(|user| user.split_once(':').map_or(user, |parts| parts.1));
        let secrets =
            self.key.as_deref().into_iter().chain(password).filter(|secret| !secret.is_empty());
        secrets.fold(message.replace("\\/", "/"), |message, secret| {
            message.replace(secret, "(hidden)")
        })
    }
}
