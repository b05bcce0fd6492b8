//! Keeping a conversation in a file.
//!
//! The file is a row of JSON records that is only ever appended to. So it needs no temporary copy,
//! it may be a link, and a kill can spoil only the record that was being written.

use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Conversation, Result};

/// A conversation whose history replaces that of the records before it from the index `from` on.
#[derive(Deserialize, Serialize)]
struct Record {
    #[serde(default)]
    from: usize,
    #[serde(flatten)]
    conversation: Conversation,
}

const RECORD_START: &[u8] = br#"{"from":"#;

pub struct SaveFile {
    file: File,
    /// The length of its whole records.
    length: u64,
    saved: Option<Conversation>,
}

impl SaveFile {
    /// Opens or makes the file, and keeps other chats out of it until this one ends.
    pub fn open(path: &Path) -> Result<Self> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.read(true).append(true).create(true).open(path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Err("another chat is using it".into()),
            outcome => outcome?,
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;

        let (mut records, mut saved) =
            (serde_json::Deserializer::from_slice(&bytes).into_iter(), None::<Conversation>);
        let mut length = 0;
        while let Some(record) = records.next() {
            let rest = bytes[length..].trim_ascii_start();
            let Record { from, mut conversation } = match record {
                Err(error)
                    if error.is_eof() && rest.iter().zip(RECORD_START).all(|(a, b)| a == b) =>
                {
                    break;
                }
                record => record?,
            };
            let earlier = saved.map(|saved| saved.history).unwrap_or_default();
            conversation.history.splice(..0, earlier.into_iter().take(from));
            (saved, length) = (Some(conversation), records.byte_offset());
        }
        Ok(Self { file, length: length as u64, saved })
    }

    pub fn conversation(&self) -> Option<&Conversation> {
        self.saved.as_ref()
    }

    /// Appends what has changed.
    pub fn save(&mut self, conversation: &Conversation) -> Result<()> {
        if self.saved.as_ref() == Some(conversation) {
            return Ok(());
        }
        let earlier = self.saved.iter().flat_map(|saved| &saved.history);
        let from = earlier.zip(&conversation.history).take_while(|(old, new)| old == new).count();
        let mut record = Record { from, conversation: conversation.clone() };
        record.conversation.history.drain(..from);
        let line = format!("\n{}", serde_json::to_string(&record)?);

        self.file.set_len(self.length)?;
        self.file.write_all(line.as_bytes())?;
        self.file.sync_data()?;
        (self.length, self.saved) = (self.length + line.len() as u64, Some(conversation.clone()));
        Ok(())
    }
}
