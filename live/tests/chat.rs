//! The chat, against a loopback mock.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

/// Answers every request alike. Returns its address, and the bodies that it is sent.
fn mock(status: u16, answer: &'static str) -> (String, Receiver<Value>) {
    let (listener, (sender, bodies)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let headers: Vec<_> = stream
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let length =
                headers.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let _ = sender.send(
                serde_json::from_reader(stream.by_ref().take(length.parse().unwrap())).unwrap(),
            );
            write!(
                stream.get_mut(),
                "HTTP/1.1 {status} X\r\ncontent-length: {}\r\n\r\n{answer}",
                answer.len()
            )
            .unwrap();
        }
    });
    (address, bodies)
}

/// A reply with no role.
const HELLO: &str = r#"{"choices": [{"message": {"content": "Hello"}}]}"#;

fn start(address: &str, save: &Path) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_chat"));
    command.args([&format!("http://{address}"), "model", "--save"]).arg(save);
    command.env("DATELINE_API_KEY", "top/secret").env("NO_PROXY", "*");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Types the lines, and returns all that was printed.
fn finish(mut chat: Child, lines: &str) -> String {
    let _ = chat.stdin.take().unwrap().write_all(lines.as_bytes());
    let output = chat.wait_with_output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_conversation_survives_a_kill_in_the_middle_of_a_save() {
    let (dir, (address, bodies)) = (tempfile::tempdir().unwrap(), mock(200, HELLO));
    let save = dir.path().join("chat.json");
    finish(start(&address, &save), "One\nTwo\n");
    let whole = fs::read(&save).unwrap();
    fs::write(&save, &whole[..whole.len() - 9]).unwrap();
    finish(start(&address, &save), "Three\n");
    finish(start(&address, &save), "/skip 2d\nFour\n");

    let last = bodies.try_iter().last().unwrap();
    let messages = last["messages"].as_array().unwrap().iter().skip(1);
    let words: Vec<_> = messages
        .map(|message| message["content"].as_str().unwrap().lines().last().unwrap())
        .collect();
    assert_eq!(words, ["One", "Hello", "Three", "Hello", "Four"]);
    assert!(
        last.to_string().contains("The previous message was 2 days ago.")
            && last["max_tokens"] == 1024
    );
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn a_file_of_release_0_1_is_resumed_through_a_link_by_one_chat_at_a_time() {
    let (dir, (address, bodies)) = (tempfile::tempdir().unwrap(), mock(200, HELLO));
    let (save, link) = (dir.path().join("chat.json"), dir.path().join("link"));
    let history =
        json!([{"role": "user", "content": "Old"}, {"role": "assistant", "content": "Yes?"}]);
    let old = json!({"style": "OpenaiChat", "session": {"version": 1}, "history": history, "seconds_skipped": 0});
    fs::write(&save, format!("{old:#}")).unwrap();
    std::os::unix::fs::symlink(&save, &link).unwrap();

    let mut first = start(&address, &link);
    first.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert!(finish(start(&address, &save), "Lost\n").contains("another chat is using it"));
    finish(first, "New\n");
    assert_eq!(bodies.recv().unwrap()["messages"][1], history[0]);
    assert!(link.is_symlink() && fs::read_to_string(save).unwrap().contains("New"));
}

#[test]
fn another_file_is_left_alone() {
    let dir = tempfile::tempdir().unwrap();
    let (save, address) = (dir.path().join("notes"), mock(200, HELLO).0);
    for text in ["My notes", "{\"cut\": "] {
        fs::write(&save, text).unwrap();
        assert!(finish(start(&address, &save), "Hi\n").contains("cannot use"));
        assert_eq!(fs::read_to_string(&save).unwrap(), text);
    }
}

#[test]
fn no_credential_is_printed() {
    let (dir, (address, _bodies)) =
        (tempfile::tempdir().unwrap(), mock(401, r#"{"error": "top\/secret and hunter2"}"#));
    let printed =
        finish(start(&format!("ann:hunter2@{address}"), &dir.path().join("chat.json")), "Hi\n");
    assert!(
        printed.contains("401") && !printed.contains("secret") && !printed.contains("hunter2"),
        "{printed}"
    );
}
