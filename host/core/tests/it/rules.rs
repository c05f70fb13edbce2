use hive_core::rules::*;
use hive_core::screen::{Cursor, Row, Screen};
use hive_core::{Status, WaitKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn screen(text: &str) -> Screen {
    let rows = text.split('\n').map(|text| Row { text: text.into(), ..Row::default() }).collect();
    Screen { rows, columns: 80, ..Screen::default() }
}

fn rules(rules: Vec<Rule>) -> Rules {
    Rules { sets: vec![RuleSet { rules }], ..Rules::default() }
}

fn holds_in(scope: Scope, when: &Expr, text: &str) -> bool {
    !rules(vec![Rule { scope, ..Rule::new(when.clone(), State::Working) }]).read(&screen(text)).is_default()
}

#[track_caller]
fn check(when: Expr, matching: &[&str], others: &[&str]) {
    for text in matching {
        assert!(holds_in(Scope::Screen, &when, text), "{when:?} misses {text:?}");
    }
    for text in others {
        assert!(!holds_in(Scope::Screen, &when, text), "{when:?} matches {text:?}");
    }
}

fn contains(text: &str) -> Expr {
    Expr::Contains(text.into())
}

fn line(test: LineTest) -> Expr {
    Expr::Line(vec![test])
}

fn seq(terms: Vec<Term>) -> Expr {
    Expr::Seq(Seq { terms, at_start: false, ignore_case: false })
}

fn starts(text: &str) -> Expr {
    Expr::Seq(Seq { terms: vec![lit(text)], at_start: true, ignore_case: false })
}

fn lit(text: &str) -> Term {
    Term::Lit(text.into())
}

fn run(set: &str, min: usize, max: Option<usize>) -> Term {
    Term::Run { set: set.into(), min, max }
}

fn live(from: &[&str], until: Option<&str>, lines: Option<usize>) -> Scope {
    let from = from.iter().map(|text| starts(text)).collect();
    Scope::Live(Region { from, until: until.map(|text| Box::new(starts(text))), lines })
}

#[test]
fn substrings_and_their_combinations() {
    check(contains("Déjà Vu"), &["│ DÉJÀ VU │"], &["deja vu"]);
    check(contains("ⅳ"), &["── Ⅳ"], &["iv"]);
    check(contains("a\nb"), &["A\nB"], &["a b"]);
    check(Expr::ContainsExact("Yes".into()), &["a Yes"], &["a yes"]);
    check(Expr::All(vec![contains("a"), Expr::Not(Box::new(contains("b")))]), &["a"], &["ab", ""]);
    check(Expr::Any(vec![contains("a"), contains("b")]), &["a", "b"], &["c"]);
}

#[test]
fn helpers() {
    check(Expr::Helper(Helper::BrailleSpinner), &["x\n  ⠋ go", "\u{2800}"], &["go ⠋", "◐"]);
    check(Expr::Helper(Helper::Spinner), &[" ⠋", "🌑 go", "◓"], &["\u{2800}", "go ◐"]);
    check(
        Expr::Helper(Helper::ConfirmationPrompt),
        &["Do you want it?\nYes", "Would you like it?\n❯"],
        &["Yes, do you want it?", "would you like? yes. do you want?"],
    );
    check(
        Expr::Helper(Helper::InterruptPattern),
        &["Ctrl+C to interrupt", "describe the interrupt"],
        &["interrupt"],
    );
}

#[test]
fn line_tests() {
    let glyphs = || vec![Glyph::Char('🌑'), Glyph::Braille];
    let both = Expr::Line(vec![LineTest::StartsWith("AB".into()), LineTest::ContainsExact("C".into())]);
    check(both, &["x\n  ab C"], &["ab\nC", "ab c", "x ab C"]);
    check(
        line(LineTest::AnyOf(vec![LineTest::Contains("A".into()), LineTest::Contains("b".into())])),
        &["xa", "B"],
        &["c"],
    );
    check(line(LineTest::StartsWithAny(glyphs())), &[" 🌑", "⠋"], &["a🌑"]);
    check(
        line(LineTest::GerundAfterPrefix(glyphs())),
        &["⠋⠙ THINKING…", "🌑Going... on"],
        &["⠋ Done thinking", "Going", "🌑🌑 Going"],
    );
    check(line(LineTest::LetterAfterPrefix(glyphs())), &["🌑  é"], &["🌑 1", "🌑 字", "🌑"]);
    let tasks = |op, value| line(LineTest::NumBeforeWord { word: "task".into(), op, value });
    check(
        tasks(Comparison::Gt, 0),
        &["v1, 12 Tasks", "99999999999999999999 tasks"],
        &["0 tasks, 3 tasks", "3tasks", "tasks 3"],
    );
    for (op, value) in [(Comparison::Gte, 2), (Comparison::Eq, 2)] {
        check(tasks(op, value), &["2 tasks"], &["1 task"]);
    }
    for (op, value) in [(Comparison::Lt, 3), (Comparison::Lte, 2)] {
        check(tasks(op, value), &["2 tasks"], &["3 tasks"]);
    }
}

#[test]
fn seq_terms_match_in_order_without_backtracking() {
    let timer = seq(vec![lit("("), run("digit", 1, None), lit("s"), Term::NotNext("word".into())]);
    check(timer, &["a (x (12s)", "(1s"], &["(12sec", "(s", "(1\ns"]);
    check(seq(vec![Term::Any(vec!["a".into(), "ab".into()]), lit("c")]), &["ac"], &["abc"]);
    check(seq(vec![lit("<"), run("é", 2, Some(3)), lit(">")]), &["<éé>", "<ééé>"], &["<é>", "<éééé>"]);
    check(
        seq(vec![run("!space", 1, Some(1)), Term::UpTo("…".into()), Term::End]),
        &["* a…"],
        &["…", "* a… b"],
    );
    check(starts("a"), &["ab"], &[" ab"]);
    check(Expr::Seq(Seq { terms: vec![lit("go")], at_start: false, ignore_case: true }), &["GO"], &["g o"]);
}

#[test]
fn scopes_take_their_lines() {
    let text = "a\nb\n\nc\n\n";
    let is = |scope, expected: &str, outside: &str| {
        let when = Expr::All(vec![contains(expected), Expr::Not(Box::new(contains(outside)))]);
        assert!(holds_in(scope, &when, text), "{expected:?}");
    };
    is(Scope::Tail(3), "b\n\nc", "a");
    is(Scope::TailNonEmpty(2), "c\nb", "a");
    is(Scope::Bottom(3), "c", "b");
    is(live(&["c", "b"], Some("c"), None), "b", "c");
    is(live(&["a"], None, Some(2)), "a\nb", "c");
    assert!(!holds_in(live(&["b", "c"], None, None), &Expr::Not(Box::new(contains("z"))), text));
}

#[test]
fn the_cursors_scope_ends_at_its_row_and_needs_it_to_show() {
    let holds = |text: &str, visible| {
        let rule = Rule { scope: Scope::Cursor(2), ..Rule::new(contains(text), State::Working) };
        let screen = Screen { cursor: Cursor { row: 2, column: 0, visible }, ..screen("a\nb\nc\nd") };
        !rules(vec![rule]).read(&screen).is_default()
    };
    assert_eq!(["a", "b", "c", "d"].map(|text| holds(text, true)), [false, true, true, false]);
    assert!(!holds("c", false));
}

#[test]
fn a_phrase_is_found_across_wrapped_lines_and_borders() {
    let wrapped = ["│ enter · Esc to │\n│ cancel         │", "esc to can\ncel"];
    check(Expr::Phrase("esc to cancel".into()), &wrapped, &["esc to\nnot cancel"]);
}

#[test]
fn a_quoted_dialog_and_an_old_spinner_are_outside_the_live_region() {
    let footer = || live(&["──"], None, None);
    let rules = rules(vec![
        Rule { scope: footer(), ..Rule::new(Expr::Helper(Helper::ConfirmationPrompt), State::Blocked) },
        Rule { scope: footer(), ..Rule::new(contains("esc to interrupt"), State::Working) },
    ]);
    let old = "esc to interrupt\nWould you like to open a pull request? If yes, I push\n────\n>\n────\n";
    assert_eq!(rules.read(&screen(old)).status, Status::Idle);
    assert_eq!(rules.read(&screen(&format!("{old}esc to interrupt"))).status, Status::Working);
}

#[test]
fn an_idle_title_yields_to_a_running_timer() {
    let rules = rules(vec![
        Rule { scope: Scope::Title, ..Rule::new(contains("ready"), State::Idle) },
        Rule::new(contains("(12s)"), State::Working),
    ]);
    let read = |text| rules.read(&Screen { title: "Ready".into(), ..screen(text) });
    assert_eq!(read("(12s)\nqueued\nqueued\nqueued").status, Status::Working);
    assert_eq!((read("").rule, read("").title), (Some("#1".into()), true));
}

#[test]
fn a_file_keeps_its_order_and_files_merge_by_priority() {
    let toml = |priority, then| Rule { priority, ..Rule::new(contains("x"), then) };
    let status = |later| {
        let mut rules =
            rules(vec![Rule::new(contains("x"), State::Working), Rule::new(contains("x"), State::Blocked)]);
        rules.sets.push(RuleSet::by_priority(later));
        rules.read(&screen("x")).status
    };
    assert_eq!(status(vec![]), Status::Working);
    assert_eq!(status(vec![toml(115, State::Done)]), Status::Working);
    assert_eq!(
        status(vec![toml(116, State::Done), toml(340, State::Blocked), toml(340, State::Idle)]),
        Status::Blocked
    );
}

#[test]
fn a_dialog_gives_its_question_and_choices() {
    let beside_a_sidebar = format!("Go on?\n1. Yes\n2. No\n{:>90}", "sidebar");
    let read = |text| rules(vec![Rule::new(contains("?"), State::Question)]).read(&screen(text)).dialog;
    let expected = |choices: [&str; 2]| {
        Some(Dialog {
            kind: WaitKind::Question,
            text: "Go on?".into(),
            choices: choices.map(Into::into).into(),
        })
    };
    let boxed = "╭───╮\n│ Go on? │\n│ ❯ 1. Yes, and │\n│      more │\n│   2. No │\n│ esc │\n╰───╯";
    assert_eq!(read(boxed), expected(["Yes, and more", "No"]));
    assert_eq!(read(&beside_a_sidebar), expected(["Yes", "No"]));
    assert_eq!(read("Go on?\n→ [1] Yes\n  [2] No"), expected(["Yes", "No"]));
    assert_eq!(read("busy 3s\n┃ Go on?\n┃ 1 (●) Yes\n┃ 2 (○) No"), expected(["Yes", "No"]));
    assert_eq!(read("Go on?\n [y] Approve   [n] Deny"), expected(["Approve", "Deny"]));
    assert_eq!(read("Go on? (Y)es/(N\n)o [Yes]: n"), expected(["Yes", "No"]));
    let floating = "a │ ╭────────────────╮ b\n界 │ Go on?         │ │\n> c │ Allow      Deny│ d";
    assert_eq!(read(floating), expected(["Allow", "Deny"]));
    assert_eq!(read("Go on?\n1. No\n2. Yes\nAllow   Deny").unwrap().choices, ["Allow", "Deny"]);
    assert_eq!(read("Go on?\n\n  No\n❯ Yes\n\nesc"), expected(["No", "Yes"]));
    assert_eq!(
        read("┃ Go on?\n┃  Allow once   Reject      enter confirm\n┃"),
        expected(["Allow once", "Reject"])
    );
}

#[test]
fn the_input_box_is_ready_or_holds_a_draft_or_is_absent() {
    let mut rules = rules(vec![Rule::new(contains("pick one"), State::Menu)]);
    assert_eq!(rules.input(&screen(""), &rules.read(&screen(""))), Input::Unknown);
    rules.input = Some(InputRule {
        scope: live(&["│ >"], Some("╰"), None),
        prompt: vec![">".into()],
        placeholders: vec!["Type here".into()],
        ignore: vec![Glyph::Braille],
        cursor: true,
        ..InputRule::default()
    });
    let read = |text, faint: Option<std::ops::Range<usize>>, visible| {
        let mut screen = Screen { cursor: Cursor { visible, ..Cursor::default() }, ..screen(text) };
        screen.rows[0].faint.extend(faint);
        rules.input(&screen, &rules.read(&screen))
    };
    assert_eq!(read("│ >   │\n╰─╯", None, true), Input::Ready);
    assert_eq!(read("│ >⠁Type here ⠂ │", None, true), Input::Ready);
    assert_eq!(read("│ > Try this", Some(6..14), true), Input::Ready);
    assert_eq!(read("│ > /help", Some(10..11), true), Input::Draft("/hel".into()));
    assert_eq!(read("│ > a │\n│   b │\n╰─╯\nhint", None, true), Input::Draft("a\nb".into()));
    assert_eq!(read("Loading", None, true), Input::Absent);
    assert_eq!(read("│ >", None, false), Input::Absent);
    assert_eq!(read("│ >\n╰\npick one", None, true), Input::Absent);
}

fn term() -> impl Strategy<Value = Term> {
    prop_oneof![
        "[aé ]{1,2}".prop_map(Term::Lit),
        "[aé1]{1,2}".prop_map(Term::UpTo),
        ("!?[aé1]{1,2}", 0..3usize, prop::option::of(2..4usize))
            .prop_map(|(set, min, max)| run(&set, min, max)),
        Just(Term::NotNext(CharSet::Digit)),
        Just(Term::End),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_free_seq_matches_where_an_anchored_one_matches_a_suffix(terms in prop::collection::vec(term(), 1..4), text in "[aé1 ]{0,10}") {
        let anchored = Expr::Seq(Seq { terms: terms.clone(), at_start: true, ignore_case: false });
        let mut columns = text.char_indices().map(|(column, _)| column).chain([text.len()]);
        let expected = columns.any(|column| holds_in(Scope::Screen, &anchored, &text[column..]));
        prop_assert_eq!(holds_in(Scope::Screen, &seq(terms), &text), expected);
    }
}

#[test]
fn every_capital_is_found_by_its_lower_case() {
    for capital in (char::MIN..=char::MAX).filter(|character| character.is_uppercase()) {
        check(contains(&capital.to_lowercase().to_string()), &[&format!("─{capital}")], &[]);
    }
}

#[test]
fn a_frame_a_sidebar_and_a_suggestion_under_the_cursor_are_no_draft() {
    let mut rules = rules(Vec::new());
    let scope = live(&["top"], Some("╹"), None);
    rules.input = Some(InputRule { scope, skip_first: 1, skip_last: 1, ..InputRule::default() });
    let read = |line: &str, faint: Option<std::ops::Range<usize>>, column| {
        let mut screen = screen(&format!("top\n{line}\n┃ model\n╹▀▀▀▀▀▀▀   version"));
        screen.cursor = Cursor { row: 1, column, visible: true };
        screen.rows[1].faint.extend(faint);
        rules.input(&screen, &rules.read(&screen))
    };
    assert_eq!(read("┃ \u{200b}", None, 2), Input::Ready);
    assert_eq!(read("┃          sidebar", None, 2), Input::Ready);
    assert_eq!(read("┃ go on    sidebar", None, 2), Input::Draft("go on".into()));
    assert_eq!(read("┃ go on", Some(5..9), 2), Input::Ready);
    assert_eq!(read("┃ go on", Some(5..9), 3), Input::Draft("g".into()));
    assert_eq!(read("┃ g", None, 2), Input::Draft("g".into()));
}
