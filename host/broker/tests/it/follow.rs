use hive_broker::Denial;
use hive_broker::follow::{Batch, Cursor, Unpacking, next_batch};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::home::{Home, place};

const JOURNAL: &str = "a.log";

fn next(home: &Home, cursor: &mut Cursor) -> Batch {
    Batch { unfinished: Vec::new(), ..next_batch(&home.files, &place(JOURNAL), cursor).unwrap() }
}

fn last(lines: &str, restarted: bool) -> Batch {
    Batch { lines: lines.into(), restarted, ..Batch::default() }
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

#[test]
fn a_compressed_journal_reads_as_what_it_holds_over_all_its_frames() {
    let (home, packed) = (Home::new(), place("data/a.jsonl.zst"));
    let text: String = (0..60_000).map(|number| format!("line {number}\n")).collect();
    let frames =
        [&text[..100], &text[100..]].map(|it| compress_to_vec(it.as_bytes(), CompressionLevel::Fastest));
    home.write(&packed.path, frames.concat());
    assert_eq!(home.files.read(&packed, 95, 10).unwrap(), text.as_bytes()[95..105]);

    // The first batch is read apart, as by an earlier run.
    let (mut cursor, mut unpacking) = (Cursor::default(), Unpacking::default());
    let mut batches = vec![next_batch(&home.files, &packed, &mut cursor).unwrap()];
    while batches.last().unwrap().more {
        batches.push(
            unpacking.next_batch(&home.files, &packed, &mut cursor, hive_broker::follow::BATCH).unwrap(),
        );
    }
    assert!(batches.len() > 2 && batches.iter().flat_map(|it| &it.lines).eq(text.as_bytes()));
    assert_eq!(next_batch(&home.files, &packed, &mut cursor), Ok(Batch::default()));

    home.write(&packed.path, compress_to_vec(&b"anew"[..], CompressionLevel::Fastest));
    assert_eq!(next_batch(&home.files, &packed, &mut cursor), Ok(last("anew\n", true)));
    for damaged in [&frames[1][..500], b"plain text\n"] {
        home.write(&packed.path, damaged);
        assert!(matches!(next_batch(&home.files, &packed, &mut cursor), Err(Denial::Failed(_))));
    }
}
