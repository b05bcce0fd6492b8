//! A session for harness libraries that run the tool loop themselves.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::Error;
use crate::prompt::Prompt;
use crate::prompt::rendered::Rendered;
use crate::prompt::session::Session;
use crate::prompt::transcript::Transcript;

/// A prompt and a session that callbacks can share, for a library that runs the tool loop itself
/// and shows its hooks no history. Clones share one session.
///
/// It remembers the history's texts from the start of each user turn, so that a hook needs only
/// the result that it is given.
///
/// ```
/// use dateline::{PromptBuilder, Session, SharedSession, SystemClock};
///
/// let shared = SharedSession::new(PromptBuilder::new(SystemClock::utc()).build()?, Session::new());
/// let mut words = String::from("Run the tests.");
/// let rendered = shared.start_turn([""; 0], &mut words)?; // send with rendered.system()
///
/// shared.update(|session| session.notify("a.rs changed on disk.")); // in a tool
/// let blocks = shared.after_result(["3 tests passed"])?; // in the hook: add these to the result
/// assert!(blocks.unwrap().contains("a.rs changed on disk."));
/// assert_eq!(shared.after_result(["ok"])?, None);
/// # Ok::<(), dateline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SharedSession {
    prompt: Prompt,
    state: Arc<Mutex<State>>,
}

#[derive(Debug)]
struct State {
    session: Session,
    texts: Vec<String>,
}

impl SharedSession {
    /// Shares `session`, to be rendered with `prompt`.
    #[must_use]
    pub fn new(prompt: Prompt, session: Session) -> Self {
        Self { prompt, state: Arc::new(Mutex::new(State { session, texts: Vec::new() })) }
    }

    /// Reads or changes the session, as to set a value or to store it. `change` must not use this
    /// `SharedSession` again.
    pub fn update<T>(&self, change: impl FnOnce(&mut Session) -> T) -> T {
        change(&mut self.lock().session)
    }

    /// Renders for a user's message, and adds the new blocks to its `words`. `earlier` are the
    /// user and tool texts of the history before it.
    ///
    /// # Errors
    /// As for [`Prompt::render`].
    pub fn start_turn(
        &self,
        earlier: impl IntoIterator<Item: Into<String>>,
        words: &mut String,
    ) -> Result<Rendered, Error> {
        let State { session, texts } = &mut *self.lock();
        *texts = earlier.into_iter().map(Into::into).collect();
        let rendered = self.prompt.render(session, texts.iter().chain([&*words]))?;
        rendered.add_to(words);
        texts.push(words.clone());
        Ok(rendered)
    }

    /// The context that is new after a tool's result with these texts. Add it at that result's end.
    ///
    /// A hook can send neither user text nor another system prompt, so changed instructions and a
    /// changed prefix wait for the next [`start_turn`](Self::start_turn).
    ///
    /// # Errors
    /// As for [`Prompt::render`].
    pub fn after_result(
        &self,
        result: impl IntoIterator<Item: Into<String>>,
    ) -> Result<Option<String>, Error> {
        let State { session, texts } = &mut *self.lock();
        texts.push(result.into_iter().map(Into::into).collect::<Vec<_>>().join("\n"));
        let transcript =
            Transcript { keeps_prefix: true, ..Transcript::of(texts.iter().map(String::as_str)) };
        let mut blocks = String::new();
        let _instructions =
            self.prompt.render_transcript(session, &transcript)?.add_to_result(&mut blocks);
        texts.push(blocks.clone());
        Ok(Some(blocks).filter(|blocks| !blocks.is_empty()))
    }

    /// No step leaves the state half changed, whatever happened to the thread that held it.
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
