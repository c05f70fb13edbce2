use hive_core::authority::Channel::{Hook, Journal, StateFile};
use hive_core::authority::*;
use hive_core::event::{Event, EventKind};
use hive_core::rules::{Dialog, Reading};
use hive_core::{Millis, Outcome, Status, WaitKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Evidence, and when it arrives.
type Step = (u64, Evidence);

fn dialog(kind: WaitKind) -> Dialog {
    Dialog { kind, text: "Go on?".into(), choices: Vec::new() }
}

fn screen(now: u64, shows: &str) -> Step {
    let status = match shows {
        "spinner" => Status::Working,
        "dialog" => Status::Blocked,
        _ => Status::Idle,
    };
    let reading = Reading {
        unknown: false,
        status,
        rule: (!shows.starts_with("nothing")).then(|| shows.to_owned()),
        title: shows == "title",
        menu: shows == "menu",
        idle_by_absence: shows == "nothing, and no rule says idle",
        dialog: (status == Status::Blocked)
            .then(|| Dialog { choices: vec!["Yes".into()], ..dialog(WaitKind::Other) }),
    };
    (now, Evidence::Screen(reading))
}

fn says(at: u64, channel: Channel, signal: Signal) -> Step {
    (at, Evidence::Provider { channel, at: Some(Millis(at)), signal })
}

fn start(at: u64, channel: Channel) -> Step {
    says(at, channel, Signal::TurnStarted { id: at.to_string() })
}

fn end(at: u64, channel: Channel) -> Step {
    says(at, channel, Signal::TurnEnded(Outcome::Finished))
}

fn waits(at: u64, channel: Channel, kind: WaitKind) -> Step {
    says(at, channel, Signal::WaitStarted(dialog(kind)))
}

fn part(at: u64, id: Option<&str>, state: Reported) -> Step {
    let report = TerminalReport { state, id: id.map(Into::into), message: String::new() };
    (at, Evidence::Terminal { at: Millis(at), report })
}

fn terminal(at: u64, state: Reported) -> Step {
    part(at, None, state)
}

fn lease(now: u64, status: Status, expires: u64) -> Step {
    (now, Evidence::Report(Lease { source: "ci".into(), status, message: None, expires: Millis(expires) }))
}

fn appears(now: u64, pid: u32) -> Step {
    (now, Evidence::ProcessAppeared { pid, started: Millis(now) })
}

fn late(now: u64, (_, evidence): Step) -> Step {
    (now, evidence)
}

/// Every verdict, with deadlines fired on time until none is left.
fn run(steps: &[Step]) -> Vec<(u64, Verdict)> {
    let (mut state, mut deadline, mut verdicts) = (State::default(), None, Vec::new());
    let mut steps = steps.iter().peekable();
    loop {
        let step = steps.next_if(|(now, _)| deadline.is_none_or(|due| Millis(*now) < due)).cloned();
        let Some((now, evidence)) = step.or(deadline.map(|due: Millis| (due.0, Evidence::Tick))) else {
            return verdicts;
        };
        let verdict;
        (state, verdict, deadline) = weigh(state, evidence, Millis(now));
        assert!(deadline.is_none_or(|due| due.0 > now) && verdicts.len() < 1000, "deadlines never end");
        verdicts.push((now, verdict));
    }
}

fn last(steps: &[Step]) -> Verdict {
    run(steps).pop().unwrap().1
}

#[track_caller]
fn check(steps: &[Step], changes: &str, turns_ended: u64) -> Verdict {
    let mut verdicts = run(steps);
    let verdict = verdicts.last().unwrap().1.clone();
    verdicts.dedup_by_key(|(_, verdict)| verdict.status);
    let seen: Vec<_> =
        verdicts.iter().map(|(now, verdict)| format!("{}@{now}", verdict.status.as_str())).collect();
    assert_eq!((seen.join(" ").as_str(), verdict.turns_ended), (changes, turns_ended), "{verdict:#?}");
    verdict
}

#[test]
fn an_open_turn_is_working_though_no_rule_knows_the_spinner() {
    let verdict =
        check(&[start(0, Journal), screen(10, "nothing"), (60_000, Evidence::Tick)], "working@0", 0);
    let lost = Weighed {
        source: Source::Default,
        says: "idle (no screen rule matches; a default contradicts nothing)".into(),
        won: false,
    };
    assert_eq!((verdict.why().as_str(), &verdict.evidence[1]), ("journal: working (a turn started)", &lost));
}

/// The times at which `settling` turns on and off.
fn settling(steps: &[Step]) -> Vec<u64> {
    let mut verdicts = run(steps);
    verdicts.dedup_by_key(|(_, verdict)| verdict.settling);
    verdicts.iter().skip_while(|(_, verdict)| !verdict.settling).map(|(now, _)| *now).collect()
}

#[test]
fn a_turn_that_ends_in_the_journal_first_settles_when_the_interface_agrees() {
    let steps =
        [terminal(0, Reported::Working), start(5, Journal), end(900, Journal), terminal(980, Reported::Done)];
    check(&steps, "working@0 idle@900", 1);
    assert_eq!(settling(&steps), [900, 980]);
    assert_eq!(settling(&steps[..3]), [900, 2900]);
    let on_screen = [start(0, Journal), screen(5, "spinner"), end(900, Journal), screen(950, "prompt")];
    assert_eq!(settling(&on_screen), [900, 950]);
}

/// A new daemon once took the stored spinner for the present, and told of the same end again.
#[test]
fn a_state_that_was_stored_before_the_screen_caught_up_resumes_unchanged() {
    let after = |state: State, steps: &[Step]| {
        steps.iter().cloned().fold(state, |state, (now, evidence)| weigh(state, evidence, Millis(now)).0)
    };
    let cases = [
        (Reported::Done, "prompt", Status::Idle),
        (Reported::Blocked(WaitKind::Permission), "dialog", Status::Blocked),
    ];
    for (report, shows, status) in cases {
        let steps = [
            terminal(0, Reported::Working),
            screen(50, "spinner"),
            terminal(900, report),
            (900, Evidence::Seen),
        ];
        let mut state = after(State::default(), &steps).resumed();
        for (now, evidence) in [(60_000, Evidence::Tick), screen(60_010, shows), (70_000, Evidence::Tick)] {
            let verdict;
            (state, verdict, _) = weigh(state, evidence, Millis(now));
            assert_eq!((verdict.status, verdict.since, verdict.unseen), (status, Millis(900), false));
        }
    }
}

/// A new daemon once took the spinner for a sign that the dialog had been answered, and let keys through.
#[test]
fn a_dialog_that_is_yet_to_be_drawn_is_still_awaited_after_a_crash() {
    let steps = [screen(0, "spinner"), terminal(100, Reported::Blocked(WaitKind::Permission))];
    let stored = steps.into_iter().fold(State::default(), |state, (now, it)| weigh(state, it, Millis(now)).0);
    let mut state = stored.resumed();
    let tick = |now| (now, Evidence::Tick);
    for (now, evidence) in [screen(200, "spinner"), tick(500), screen(600, "dialog"), tick(1199), tick(1200)]
    {
        let verdict;
        (state, verdict, _) = weigh(state, evidence, Millis(now));
        assert_eq!((verdict.status, verdict.settling), (Status::Blocked, now < 1200), "at {now}");
    }
}

#[test]
fn a_dialog_settles_a_moment_after_it_is_drawn() {
    let steps = [terminal(100, Reported::Blocked(WaitKind::Permission)), screen(400, "dialog")];
    assert_eq!(settling(&steps), [100, 1000]);
    assert_eq!(settling(&steps[..1]), [100, 2100]);
}

#[test]
fn a_state_file_does_not_hide_the_question_that_the_terminal_reported() {
    let state = Reported::Blocked(WaitKind::Permission);
    let report = TerminalReport { state, id: None, message: "touch a.txt".into() };
    let steps =
        [(0, Evidence::Terminal { at: Millis(0), report }), waits(9, StateFile, WaitKind::Permission)];
    assert_eq!(last(&steps).dialog.unwrap().text, "touch a.txt");
}

#[test]
fn a_guess_says_so_and_ends_no_turn() {
    assert!(check(&[screen(0, "nothing")], "idle@0", 0).guess);
    let lost_sight = [screen(0, "spinner"), screen(1000, "nothing"), screen(9000, "prompt")];
    assert!(check(&lost_sight[..2], "working@0 idle@1240", 0).guess);
    assert!(!check(&lost_sight, "working@0 idle@1240", 1).guess);
}

#[test]
fn rules_that_cannot_say_idle_end_a_turn_when_the_spinner_goes() {
    check(&[screen(0, "spinner"), screen(1000, "nothing, and no rule says idle")], "working@0 idle@1240", 1);
}

#[test]
fn a_turn_with_no_stop_hook_ends_on_the_screen_or_in_the_journal() {
    let begun = [start(0, Hook), screen(50, "spinner")];
    let on_screen = [screen(5000, "prompt"), screen(9000, "nothing")];
    check(&[&begun[..], &on_screen].concat(), "working@0 idle@6500", 1);
    let in_journal = [says(5000, Journal, Signal::TurnEnded(Outcome::Failed)), screen(5020, "prompt")];
    assert_eq!(
        check(&[&begun[..], &in_journal].concat(), "working@0 idle@5000", 1).outcome,
        Some(Outcome::Failed)
    );
}

#[test]
fn a_short_turn_after_a_dropped_stop_hook_ends_at_once() {
    let steps =
        [start(0, Hook), screen(50, "spinner"), screen(1000, "prompt"), start(9000, Hook), end(9100, Hook)];
    check(&steps, "working@0 idle@2500 working@9000 idle@9100", 2);
}

#[test]
fn a_screen_that_is_slow_to_show_a_turn_does_not_end_it() {
    let steps = [screen(0, "prompt"), start(1000, Hook), screen(7000, "spinner")];
    assert_eq!(check(&steps, "idle@0 working@1000 idle@3000 working@7000", 0).turns_started, 1);
}

#[test]
fn an_approval_is_working_as_soon_as_the_dialog_closes() {
    for next in ["spinner", "nothing"] {
        let steps = [
            start(0, Hook),
            waits(100, Hook, WaitKind::Permission),
            screen(120, "dialog"),
            screen(5000, next),
        ];
        check(&steps, "working@0 blocked@100 working@5000", 0);
    }
}

#[test]
fn a_dialog_outranks_an_older_working_report() {
    for working in [start(0, Hook), terminal(0, Reported::Working)] {
        check(
            &[working, screen(100, "dialog"), screen(9000, "nothing")],
            "working@0 blocked@100 working@9000",
            0,
        );
    }
}

#[test]
fn a_turn_start_that_is_read_after_its_dialog_does_not_unblock() {
    let unstamped = (
        200,
        Evidence::Provider { channel: Journal, at: None, signal: Signal::TurnStarted { id: "a".into() } },
    );
    for blocked in [screen(100, "dialog"), terminal(100, Reported::Blocked(WaitKind::Permission))] {
        check(&[blocked.clone(), late(200, start(0, Journal))], "blocked@100", 0);
        check(&[blocked, unstamped.clone()], "blocked@100", 0);
    }
}

#[test]
fn the_question_comes_from_the_screen_and_its_kind_from_the_agent() {
    let verdict = last(&[terminal(0, Reported::Blocked(WaitKind::Question)), screen(10, "dialog")]);
    assert_eq!(verdict.dialog, Some(Dialog { choices: vec!["Yes".into()], ..dialog(WaitKind::Question) }));
}

#[test]
fn late_reminders_and_tool_records_change_nothing() {
    let steps = [
        start(0, Hook),
        end(1000, Hook),
        (2000, Evidence::Seen),
        waits(61_000, Hook, WaitKind::Other),
        says(61_001, Hook, Signal::SubagentEnded { id: "a".into() }),
        says(61_002, Hook, Signal::Idle),
        says(61_003, Hook, Signal::ToolStarted),
        says(61_004, Journal, Signal::ToolEnded),
    ];
    assert_eq!(check(&steps, "working@0 idle@1000", 1).label(), "idle");
    assert_eq!(last(&steps[..2]).label(), "done");
}

#[test]
fn an_older_event_that_lands_later_does_not_win() {
    check(
        &[start(0, Hook), end(1000, Hook), late(1010, says(990, Hook, Signal::ToolStarted))],
        "working@0 idle@1000",
        1,
    );
    check(&[end(1000, Hook), late(1010, start(990, Hook))], "idle@1000", 0);
}

#[test]
fn a_dropped_frame_or_a_still_screen_is_working_throughout() {
    let steps =
        [screen(0, "spinner"), screen(500, "prompt"), screen(580, "spinner"), screen(31_000, "prompt")];
    check(&steps, "working@0 idle@31240", 1);
    check(&[&[start(0, Journal)], &steps[..], &[end(31_010, Journal)]].concat(), "working@0 idle@31010", 1);
}

#[test]
fn a_plain_title_or_a_menu_does_not_end_a_turn() {
    check(&[start(0, Journal), screen(100, "title")], "working@0", 0);
    assert!(
        check(
            &[start(0, Journal), screen(100, "menu"), waits(110, StateFile, WaitKind::Other)],
            "working@0",
            0
        )
        .menu
    );
}

#[test]
fn a_menu_that_the_terminal_reports_as_a_wait_leaves_the_turn_ended() {
    let steps = [
        start(0, Journal),
        says(1000, Journal, Signal::TurnEnded(Outcome::Failed)),
        terminal(1500, Reported::Blocked(WaitKind::Other)),
        screen(1510, "menu"),
    ];
    let verdict = last(&steps);
    assert_eq!((verdict.status, verdict.outcome, verdict.menu), (Status::Idle, Some(Outcome::Failed), true));
}

#[test]
fn a_state_file_that_waits_means_a_menu_unless_a_turn_is_open() {
    let picker = [
        says(0, StateFile, Signal::Idle),
        waits(1000, StateFile, WaitKind::Other),
        says(2000, StateFile, Signal::Idle),
    ];
    assert!(check(&picker[..2], "idle@0", 0).menu);
    assert!(!last(&picker).menu);
    check(
        &[says(0, StateFile, Signal::Working), waits(1000, StateFile, WaitKind::Other)],
        "working@0 blocked@1000",
        0,
    );
}

#[test]
fn a_spinner_that_outlasts_the_end_is_no_second_turn() {
    let steps = [start(0, Journal), screen(10, "spinner"), end(1000, Journal), screen(5000, "prompt")];
    check(&steps, "working@0 idle@1000 working@3000 idle@5000", 1);
    check(
        &[start(0, Journal), end(50, Journal), screen(60, "spinner"), screen(90, "prompt")],
        "working@0 idle@50",
        1,
    );
}

#[test]
fn a_source_that_trails_neither_repeats_a_turn_nor_ends_the_next() {
    let echo =
        [start(0, Journal), end(50, Journal), terminal(60, Reported::Working), terminal(70, Reported::Done)];
    check(&echo, "working@0 idle@50", 1);
    let next = [
        terminal(0, Reported::Working),
        start(5, Journal),
        terminal(900, Reported::Done),
        terminal(930, Reported::Working),
        end(935, Journal),
        start(940, Journal),
    ];
    check(&next, "working@0 idle@900 working@930", 1);
}

#[test]
fn work_after_a_dialog_that_trails_the_end_is_no_new_turn() {
    let answered = [
        start(0, Journal),
        terminal(5, Reported::Blocked(WaitKind::Permission)),
        end(900, Journal),
        terminal(902, Reported::Working),
    ];
    let then = |step| [&answered[..], &[step]].concat();
    check(&then(terminal(904, Reported::Done)), "working@0 blocked@5 idle@900", 1);
    check(&then(start(950, Journal)), "working@0 blocked@5 idle@900 working@950", 1);
    check(&answered, "working@0 blocked@5 idle@900 working@1400", 1);
}

#[test]
fn start_up_dialogs_block_and_are_no_turns() {
    let id = Some("startup/trust");
    let steps = [
        part(0, id, Reported::Blocked(WaitKind::Permission)),
        terminal(10, Reported::Idle),
        part(5000, id, Reported::Clear),
    ];
    assert_eq!(check(&steps, "blocked@0 idle@5000", 0).background, 0);
    assert_eq!(last(&steps[..2]).background, 0);
}

#[test]
fn sub_agents_are_background_work() {
    let steps = [
        terminal(0, Reported::Working),
        start(1, Journal),
        part(100, Some("a"), Reported::Working),
        says(110, Journal, Signal::SubagentStarted { id: "a".into() }),
        end(1000, Journal),
        part(4000, Some("a"), Reported::Clear),
        says(4001, Journal, Signal::SubagentEnded { id: "a".into() }),
    ];
    assert_eq!(check(&steps[..5], "working@0", 0).background, 1);
    assert_eq!(last(&steps).background, 0);
    assert_eq!(last(&[steps[2].clone(), terminal(200, Reported::Clear)]).background, 0);
}

#[test]
fn a_report_holds_until_its_release_its_expiry_or_the_exit() {
    let held = [
        screen(0, "dialog"),
        lease(100, Status::Working, 9000),
        terminal(200, Reported::Blocked(WaitKind::Other)),
    ];
    check(&held, "blocked@0 working@100 blocked@9000", 0);
    check(&[&held[..], &[(300, Evidence::Release)]].concat(), "blocked@0 working@100 blocked@300", 0);
    check(&[&held[..], &[(300, Evidence::ProcessGone)]].concat(), "blocked@0 working@100 idle@300", 1);
}

#[test]
fn evidence_dies_with_its_process() {
    let steps = [
        appears(0, 1),
        start(10, Journal),
        (500, Evidence::ProcessGone),
        appears(900, 2),
        late(950, start(10, Journal)),
    ];
    assert_eq!(check(&steps, "idle@0 working@10 idle@500", 1).outcome, Some(Outcome::Interrupted));
    check(&[appears(0, 1), start(10, Journal), late(99, appears(0, 1))], "idle@0 working@10", 0);
}

#[test]
fn only_the_sessions_own_events_are_evidence() {
    let own = Event { at: Some(Millis(5)), subagent: None, inherited: false, kind: EventKind::Working };
    assert_eq!(Evidence::from_event(Journal, &own), Some(says(5, Journal, Signal::Working).1));
    assert_eq!(Evidence::from_event(Journal, &Event { inherited: true, ..own.clone() }), None);
    assert_eq!(Evidence::from_event(Journal, &Event { subagent: Some("a".into()), ..own }), None);
}

fn any_step() -> impl Strategy<Value = Evidence> {
    let channel = || prop::sample::select(&[Journal, StateFile, Hook][..]);
    let kind = || prop::sample::select(&[WaitKind::Permission, WaitKind::Other][..]);
    let signals =
        vec![Signal::Idle, Signal::Working, Signal::ToolStarted, Signal::ToolEnded, Signal::WaitEnded];
    let blocked = Reported::Blocked(WaitKind::Question);
    let reports =
        vec![Reported::Idle, Reported::Working, blocked, Reported::Done, Reported::Error, Reported::Clear];
    let at = || 0..20_000u64;
    prop_oneof![
        4 => prop::sample::select(&["spinner", "dialog", "prompt", "nothing", "menu", "title"][..]).prop_map(|shows| screen(0, shows).1),
        2 => (at(), channel()).prop_map(|(at, channel)| start(at, channel).1),
        2 => (at(), channel()).prop_map(|(at, channel)| end(at, channel).1),
        1 => (at(), channel(), kind()).prop_map(|(at, channel, kind)| waits(at, channel, kind).1),
        2 => (at(), channel(), prop::sample::select(signals)).prop_map(|(at, channel, signal)| says(at, channel, signal).1),
        3 => (at(), prop::option::weighted(0.2, Just("a")), prop::sample::select(reports)).prop_map(|(at, id, state)| part(at, id, state).1),
        1 => at().prop_map(|expires| lease(0, Status::Working, expires).1),
        1 => prop::sample::select(vec![Evidence::Release, Evidence::Seen, Evidence::ProcessGone, appears(0, 1).1, appears(5000, 2).1]),
    ]
}

/// Turns of these lengths and pauses, as each of four sources tells them, each a little behind the truth.
fn told(turns: &[(u64, u64)], lags: [u64; 4]) -> [Vec<Step>; 4] {
    let mut sources: [Vec<Step>; 4] = Default::default();
    let mut at = 0;
    for (pause, length) in turns {
        let (from, to) = (at + pause, at + pause + length);
        sources[0].extend([start(from + lags[0], Journal), end(to + lags[0], Journal)]);
        sources[1].extend([start(from + lags[1], Hook), end(to + lags[1], Hook)]);
        sources[2].extend([
            says(from + lags[2], StateFile, Signal::Working),
            says(to + lags[2], StateFile, Signal::Idle),
        ]);
        sources[3]
            .extend([terminal(from + lags[3], Reported::Working), terminal(to + lags[3], Reported::Done)]);
        at = to;
    }
    sources
}

/// In the order of arrival, with a delay for each source.
fn arriving(sources: [Vec<Step>; 4], delays: [u64; 4]) -> Vec<Step> {
    let delayed = |(steps, delay): (Vec<Step>, u64)| steps.into_iter().map(move |(at, it)| (at + delay, it));
    let mut steps: Vec<Step> = sources.into_iter().zip(delays).flat_map(delayed).collect();
    steps.sort_by_key(|(now, _)| *now);
    steps
}

fn turns() -> impl Strategy<Value = Vec<(u64, u64)>> {
    let span = || prop_oneof![20..200u64, 200..5000u64];
    prop::collection::vec((span(), span()), 1..8)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_evidence_gives_sound_verdicts(steps in prop::collection::vec((0..1500u64, any_step()), 1..30)) {
        let mut now = 0;
        let steps: Vec<Step> = steps.into_iter().map(|(pause, evidence)| { now += pause; (now, evidence) }).collect();
        let mut before = (0, 0);
        for (now, verdict) in run(&steps) {
            let counts = (verdict.turns_started, verdict.turns_ended);
            prop_assert!(counts.0 >= before.0 && counts.1 >= before.1 && counts.0 - counts.1 <= 1);
            prop_assert_eq!(verdict.dialog.is_some(), verdict.status == Status::Blocked);
            prop_assert_eq!(verdict.evidence.iter().filter(|weighed| weighed.won).count(), 1);
            prop_assert!(verdict.since.0 <= now && !(verdict.guess && verdict.status == Status::Working));
            before = counts;
        }
    }

    #[test]
    fn a_stored_state_carries_on_the_same(steps in prop::collection::vec(any_step(), 1..20)) {
        let mut state = State::default();
        for (now, evidence) in (0..).step_by(700).zip(steps) {
            state = weigh(state, evidence, Millis(now)).0;
        }
        prop_assert_eq!(serde_json::from_str::<State>(&serde_json::to_string(&state)?)?, state);
    }

    #[test]
    fn each_turn_ends_once_however_many_sources_tell_of_it(turns in turns(), lags in prop::array::uniform4(0..150u64), delays in prop::array::uniform4(0..300u64)) {
        let verdict = last(&arriving(told(&turns, lags), delays));
        let count = turns.len() as u64;
        prop_assert_eq!((verdict.status, verdict.turns_started, verdict.turns_ended), (Status::Idle, count, count));
        prop_assert_eq!(verdict.outcome, Some(Outcome::Finished));
    }

    #[test]
    fn each_turn_ends_once_though_a_dialog_is_answered_at_its_end(turns in turns(), lags in prop::array::uniform4(0..150u64), delays in prop::array::uniform4(0..300u64)) {
        let with_dialog = |(at, evidence): Step| match &evidence {
            Evidence::Terminal { report, .. } if report.state == Reported::Done => vec![
                terminal(at - 10, Reported::Blocked(WaitKind::Permission)),
                terminal(at - 1, Reported::Working),
                (at, evidence),
            ],
            _ => vec![(at, evidence)],
        };
        let verdict = last(&arriving(told(&turns, lags).map(|steps| steps.into_iter().flat_map(with_dialog).collect()), delays));
        let count = turns.len() as u64;
        prop_assert_eq!((verdict.status, verdict.turns_started, verdict.turns_ended), (Status::Idle, count, count));
    }

    #[test]
    fn evidence_given_again_in_any_order_changes_nothing(
        (steps, again) in (turns(), prop::array::uniform4(0..15u64), any::<bool>()).prop_flat_map(|(turns, lags, open)| {
            let mut sources = told(&turns, lags);
            sources.iter_mut().for_each(|steps| steps.truncate(steps.len() - usize::from(open)));
            let mut steps = sources.concat();
            steps.sort_by_key(|(now, _)| *now);
            (Just(steps.clone()), Just(steps).prop_shuffle())
        })
    ) {
        let again: Vec<Step> = again.into_iter().map(|step| late(100_000, step)).collect();
        let facts = |verdict: Verdict| (verdict.status, verdict.turns_started, verdict.turns_ended, verdict.outcome, verdict.since);
        prop_assert_eq!(facts(last(&[&steps[..], &again].concat())), facts(last(&steps)));
        prop_assert_eq!(last(&again).status, last(&steps).status, "with the state lost too");
    }
}
