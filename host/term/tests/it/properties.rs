use hive_term::CaptureRange::{Recent, Visible};
use hive_term::{Size, Terminal};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{capture, fed};

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..ProptestConfig::default() }
}

fn style() -> impl Strategy<Value = String> {
    let codes =
        ["", "0", "1", "2;3", "4;7", "22;24", "31", "94;42", "38;5;244", "48;2;1;2;3", "39;49", "38;9", "9"];
    select(codes.to_vec()).prop_map(|codes| format!("\x1b[{codes}m"))
}

fn control() -> impl Strategy<Value = String> {
    let fixed = [
        "\r\n",
        "\n",
        "\x1b[K",
        "\x1b[2J",
        "\x1b7",
        "\x1b8",
        "\x1bM",
        "\x1b[2;4r",
        "\x1b[r",
        "\x1b[L",
        "\x1b[2P",
        "\x1b[?1049h",
        "\x1b[?1049l",
        "\x1b[?7l",
        "\x1b[?7h",
        "\x1b[?25l",
        "\x1b[?2004h",
        "\x1b[?1003h",
        "\x1b[>5u",
        "\x1b[<u",
        "\x1b]0;a;b\x07",
        "\x1b[6n",
        "界",
        "é",
        "\t",
    ];
    prop_oneof![
        4 => select(fixed.to_vec()).prop_map(String::from),
        1 => (1..7, 1..13).prop_map(|(row, column)| format!("\x1b[{row};{column}H")),
    ]
}

fn drawing() -> impl Strategy<Value = String> {
    vec(prop_oneof!["[a-z ]{1,14}", style(), control(), control()], 0..30).prop_map(|parts| parts.concat())
}

fn flood() -> impl Strategy<Value = String> {
    let line = vec(prop_oneof![30 => "[ -~]{0,13}", 15 => style(), 1 => control()], 0..4);
    vec(line.prop_map(|parts| parts.concat() + "\r\n"), 0..50).prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(config())]

    /// Fed a byte at a time, no line is ever whole, so none takes the fast path.
    #[test]
    fn the_fast_path_equals_the_slow_path(before in drawing(), lines in flood()) {
        let output = format!("{before}{lines}end");
        let mut fast = fed(12, 5, &output);
        let mut slow = fed(12, 5, "");
        output.bytes().for_each(|byte| slow.feed(&[byte], 0));
        prop_assert_eq!(fast.snapshot(), slow.snapshot());
        prop_assert_eq!(capture(&fast, Recent, true), capture(&slow, Recent, true));
        prop_assert_eq!(fast.take_pass_through(), slow.take_pass_through());
        prop_assert_eq!(fast.take_replies(), slow.take_replies());
    }

    #[test]
    fn a_restored_terminal_follows_the_original(old in drawing(), before in drawing(), after in drawing()) {
        let mut pane = fed(12, 5, &before);
        let mut watcher = fed(12, 5, &old);
        watcher.take_replies();
        pane.take_pass_through();
        watcher.feed(&pane.restore_bytes(), 0);
        for output in ["", &after] {
            pane.feed(output.as_bytes(), 0);
            watcher.feed(&pane.take_pass_through(), 0);
            let (shown, original) = (watcher.snapshot(), pane.snapshot());
            prop_assert_eq!((shown.cursor, shown.modes, shown.title), (original.cursor, original.modes, original.title));
            prop_assert_eq!(capture(&watcher, Visible, true), capture(&pane, Visible, true));
        }
        prop_assert_eq!(watcher.take_replies(), b"");
    }

    #[test]
    fn noise_and_resizing_leave_a_working_terminal(
        steps in vec((drawing(), vec(any::<u8>(), 0..9), "(\x1b\\[[?>]?[0-9;]{0,7}[@-~]|⚠️){0,4}", 0..20_u16, 0..8_u16), 1..6)
    ) {
        let mut terminal = Terminal::new(Size::new(12, 5));
        for (drawing, noise, sequences, columns, rows) in steps {
            terminal.feed(&[drawing.as_bytes(), &noise, sequences.as_bytes()].concat(), 0);
            prop_assert!(!terminal.restore_bytes().is_empty());
            prop_assert!(!capture(&terminal, Recent, false).contains('\x1b'));
            terminal.resize(Size::new(columns, rows));
        }
        terminal.feed(b"\x18\x1bcok", 0);
        prop_assert_eq!(terminal.snapshot().text(), "ok");
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn rows_outside_the_damage_are_unchanged(parts in vec(prop_oneof!["[a-z ]{1,5}", style(), control(), flood()], 0..40)) {
        let mut terminal = Terminal::new(Size::new(12, 6));
        let rows = |terminal: &Terminal| Vec::from_iter((0..6).map(|row| format!("{:?}", Vec::from_iter(terminal.cells(row)))));
        for part in parts {
            terminal.take_damage();
            let before = rows(&terminal);
            terminal.feed(part.as_bytes(), 0);
            let (damage, after) = (terminal.take_damage(), rows(&terminal));
            for row in (0..6).filter(|row| !damage.contains(row)).map(usize::from) {
                prop_assert_eq!(&before[row], &after[row]);
            }
        }
        prop_assert_eq!(hive_term::restored_size(&terminal.restore_bytes()), Some(terminal.size()));
    }
}
