//! Seeded text of the kinds that fill histories.

use fastrand::Rng;

pub const PROSE: &str = "the build fails when a test reads its own name from that file and nobody \
                         knows why, so please look at it again. Thanks! It's \"odd\" today.\n";
pub const CODE: &str = "fn let mut x = Vec<String> if a < b { } return Ok(()); \"text\" \
                        self.name &str -> Option<T> //\n match => ;\n";
pub const HTML: &str = "<div class=\"row\"> </div>\n <a href=\"/docs\"> </a> <input name=\"q\"> \
                        <p> </p>\n read more about our prices here <span> </span>";
pub const JAPANESE: &str =
    "今日 は ビルド が 失敗 しました。 テスト を もう一度 確認 して ください。\n";
pub const KINDS: [(&str, &str); 4] =
    [("prose", PROSE), ("code", CODE), ("HTML", HTML), ("Japanese", JAPANESE)];

/// `count` texts of about `bytes` each, shuffled from the words of `kind`.
pub fn texts(kind: &str, count: usize, bytes: usize) -> Vec<String> {
    let words: Vec<_> = kind.split_inclusive(' ').collect();
    let mut rng = Rng::with_seed(7);
    let text = |_| {
        let mut text = String::new();
        while text.len() < bytes {
            text.push_str(words[rng.usize(..words.len())]);
        }
        text
    };
    (0..count).map(text).collect()
}

/// Hands out `items` in turn, for ever.
pub fn cycle<'a, T>(items: &'a [T]) -> impl FnMut() -> &'a T {
    let mut items = items.iter().cycle();
    move || items.next().expect("a cycle has items")
}
