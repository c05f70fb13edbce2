use hive_broker::Denial;
use hive_broker::follow::{Batch, Cursor, next_batch};

use crate::home::{Home, place};

const JOURNAL: &str = "a.log";

fn next(home: &Home, cursor: &mut Cursor) -> Batch {
    next_batch(&home.files, &place(JOURNAL), cursor).unwrap()
}

fn last(lines: &str, restarted: bool) -> Batch {
    Batch { lines: lines.into(), restarted, more: false }
}

fn drain(home: &Home, cursor: &mut Cursor) -> Vec<Vec<u8>> {
    let mut batches = Vec::new();
    loop {
        let batch = next(home, cursor);
        assert!(!batch.restarted);
        batches.push(batch.lines);
        if !batch.more {
            return batches;
        }
    }
}

#[test]
fn a_record_split_inside_a_character_is_read_once_across_a_restart() {
    let (home, mut cursor) = (Home::new(), Cursor::default());
    assert_eq!(next_batch(&home.files, &place(JOURNAL), &mut cursor), Err(Denial::Missing));
    home.write(JOURNAL, b"one\ncaf\xc3");
    assert_eq!(next(&home, &mut cursor), last("one\n", false));
    assert_eq!(next(&home, &mut cursor), last("", false));
    let mut cursor = serde_json::from_str(&serde_json::to_string(&cursor).unwrap()).unwrap();
    home.append(JOURNAL, b"\xa9\n");
    assert_eq!(next(&home, &mut cursor), last("café\n", false));
    assert_eq!(next(&home, &mut cursor), last("", false));
}

#[test]
fn a_truncated_or_replaced_journal_starts_over() {
    let (home, mut cursor) = (Home::new(), Cursor::default());
    home.write(JOURNAL, "one\ntwo\n");
    assert_eq!(next(&home, &mut cursor), last("one\ntwo\n", false));
    for text in ["one\nsix\n", "one\n", "ten\nten\nten\n", ""] {
        home.write(JOURNAL, text);
        assert_eq!(next(&home, &mut cursor), last(text, true));
        assert_eq!(next(&home, &mut cursor), last("", false));
    }
    let with_middle = |middle| format!("{0}{middle}{0}\n", "x".repeat(9000));
    home.write(JOURNAL, with_middle("a"));
    next(&home, &mut cursor);
    home.write("new", with_middle("b"));
    std::fs::rename(home.path("new"), home.path(JOURNAL)).unwrap();
    assert_eq!(next(&home, &mut cursor), last(&with_middle("b"), true));
}

#[test]
fn a_long_journal_comes_in_bounded_batches_of_whole_lines() {
    let home = Home::new();
    let text: String = (0..3000).map(|length| "x".repeat(length) + "\n").collect();
    home.write(JOURNAL, &text);
    let batches = drain(&home, &mut Cursor::default());
    assert!(batches.iter().all(|lines| lines.len() <= 256 << 10 && lines.ends_with(b"\n")));
    assert!(batches.concat() == text.as_bytes());
}

#[test]
fn a_record_of_eight_mebibytes_is_read_and_a_longer_one_skipped() {
    let (home, mut cursor) = (Home::new(), Cursor::default());
    let longest = "x".repeat(8 << 20);
    home.write(JOURNAL, format!("a\n{longest}\nb\n{longest}x\nc\n{longest}xx"));
    assert!(drain(&home, &mut cursor).concat() == format!("a\n{longest}\nb\nc\n").as_bytes());
    home.append(JOURNAL, "its end\nd\n");
    assert_eq!(drain(&home, &mut cursor).concat(), b"d\n");
}
