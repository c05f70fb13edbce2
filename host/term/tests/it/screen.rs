use hive_term::CaptureRange::{Recent, Visible};
use hive_term::{CaptureRequest, FRAME_TIMEOUT_MS, Palette, ReportedState, Size};

use crate::{capture, fed};

#[test]
fn queries_are_answered_once_in_order_and_never_reach_watchers() {
    for (query, reply) in [
        ("\x1b]7501;?\x07\x1b[c", "\x1b]7501;?\x07\x1b[?62;22c"),
        ("\x1b[6n", "\x1b[1;2R"),
        ("\x1b]11;?\x1b\\", "\x1b]11;rgb:0000/0000/0000\x1b\\"),
        ("\x1b]4;196;?\x07", "\x1b]4;196;rgb:ffff/0000/0000\x07"),
        ("\x1b[?u", "\x1b[?0u"),
        ("\x1b[?2026$p\x1b[?7$p\x1b[?2027$p", "\x1b[?2026;2$y\x1b[?7;1$y\x1b[?2027;0$y"),
        ("\x1b[>q", concat!("\x1bP>|hive ", env!("CARGO_PKG_VERSION"), "\x1b\\")),
        ("\x1b[18t", "\x1b[8;24;80t"),
        ("\x1bP+q4d73\x1b\\", "\x1bP0+r\x1b\\"),
        ("\x1b_Gi=1,a=q;AAAA\x1b\\\x1b]52;c;?\x07\x1b]99;p=?;\x07\x1b]7501;state=idle\x07", ""),
    ] {
        let mut terminal = fed(80, 24, &format!("a{query}b"));
        assert_eq!(String::from_utf8(terminal.take_replies()).unwrap(), reply);
        assert_eq!(terminal.take_pass_through(), b"ab", "{query:?}");
        assert_eq!(terminal.take_replies(), b"");
    }
}

#[test]
fn colour_and_theme_replies_follow_the_palette() {
    let mut terminal = fed(80, 24, "");
    terminal.set_palette(Palette { background: [0xfa, 0xfb, 0xfc], ..Palette::default() });
    terminal.feed(b"\x1b]11;?\x07\x1b[?996n", 0);
    assert_eq!(terminal.take_replies(), b"\x1b]11;rgb:fafa/fbfb/fcfc\x07\x1b[?997;2n");
}

#[test]
fn each_screen_has_its_own_kitty_flags() {
    let flags = |output| fed(80, 24, output).input_modes().kitty_flags;
    assert_eq!(flags("\x1b[>1u\x1b[>7u\x1b[<u"), 1);
    assert_eq!(flags("\x1b[>1u\x1b[?1049h\x1b[>7u\x1b[?1049l"), 1);
}

#[test]
fn status_reports_are_decoded_and_stay_text() {
    let output = "\x1b]7501;state=blocked:app=a:kind=question:id=x/y:msg=b2sbCj8=\x07\x1b]7501;state=new\x07";
    let reports = fed(80, 24, output).take_reports();
    let [report] = &reports[..] else { panic!("{reports:?}") };
    assert_eq!(report.state, ReportedState::Blocked);
    let fields = [&report.app, &report.kind, &report.id, &report.msg].map(Option::as_deref);
    assert_eq!(fields, [Some("a"), Some("question"), Some("x/y"), Some("ok ?")]);
}

#[test]
fn a_frame_lasts_until_its_end_or_its_timeout() {
    let mut terminal = fed(80, 24, "\x1b[?2026h");
    terminal.feed(b"\x1b[?2026h", 100);
    assert!(terminal.is_mid_frame(FRAME_TIMEOUT_MS - 1) && !terminal.is_mid_frame(FRAME_TIMEOUT_MS));
    terminal.feed(b"\x1b[?2026l", 200);
    assert!(!terminal.is_mid_frame(200));
}

#[test]
fn sequences_that_the_grid_lacks_are_drawn() {
    for (output, text) in [
        ("a\x1b[sbcd\x1b[uX", "aXcd"),
        ("\x1b[?7l0123456789abc\x1b[?7h\r\nx", "012345678c\nx"),
        ("\x1b(0lqk\x1b(Bq", "┌─┐q"),
        ("ac\x08\x1b[4hb", "abc"),
        ("a\x1bEb\x1bDc", "a\nb\n c"),
        ("\x1b[4;10H⚠️\x1b[3;10Hxy", "\n\n         x\ny        ⚠"),
    ] {
        assert_eq!(fed(10, 4, output).snapshot().text(), text, "{output:?}");
    }
}

#[test]
fn titles_keep_semicolons_and_an_endless_one_is_dropped() {
    let mut terminal = fed(80, 24, "\x1b]2;a;b;c\x1b\\\x1b]0;");
    (0..100).for_each(|_| terminal.feed(&[b'x'; 4096], 0));
    terminal.feed(b"\x07after", 0);
    assert_eq!((terminal.snapshot().title, terminal.snapshot().text()), ("a;b;c".into(), "after".into()));
}

#[test]
fn dim_and_grey_text_is_faint() {
    let output =
        "❯ \x1b[2mtype\x1b[Chere\x1b[0m x \x1b[38;2;153;153;153mgrey \x1b[38;5;255mwhite \x1b[31mred";
    let row = fed(80, 24, output).snapshot().rows.remove(0);
    let faint: Vec<&str> = row.faint.iter().map(|range| &row.text[range.clone()]).collect();
    assert_eq!(faint, ["type here", "grey"]);
}

#[test]
fn a_cut_wide_character_and_absurd_sizes_keep_the_screen() {
    let mut terminal = fed(20, 4, "kept\r\n123456789界");
    assert_eq!(terminal.resize(Size::new(0, 0)), Size::new(20, 4));
    assert_eq!(terminal.resize(Size::new(1, 1)), Size::new(20, 4));
    assert_eq!(terminal.resize(Size::new(3, 4)), Size::new(10, 4));
    terminal.feed(b"\r\x1b[Kx", 0);
    assert_eq!(terminal.snapshot().text(), "kept\nx");
    assert_eq!(terminal.resize(Size::new(u16::MAX, u16::MAX)), Size::MAX);
}

#[test]
fn recent_text_joins_wraps_across_the_scrollback_and_survives_resizing() {
    let mut terminal = fed(10, 3, "\x1b[31mred\x1b[m\r\n0123456789abcdefghijABC\r\nend\r\n");
    let all = "red\n0123456789abcdefghijABC\nend";
    assert_eq!(capture(&terminal, Visible, false), "ABC\nend");
    assert_eq!(capture(&terminal, Recent, false), all);
    assert!(capture(&terminal, Recent, true).starts_with("\x1b[0;31mred\x1b[0m\n0123"));
    let last = terminal.capture(CaptureRequest { range: Recent, lines: 1, styled: false });
    assert_eq!((last.text.as_str(), last.lines, last.truncated), ("end", 1, true));
    terminal.resize(Size::new(10, 9));
    assert_eq!(capture(&terminal, Recent, false), all);
}

#[test]
fn the_scrollback_keeps_the_last_ten_thousand_rows() {
    let output: String = (0..30_000).map(|line| format!("{line}\r\n")).collect();
    let expected: Vec<String> = (30_000 - 10_023..30_000).map(|line| line.to_string()).collect();
    assert!(capture(&fed(80, 24, &output), Recent, false) == expected.join("\n"));
}
