use std::time::Duration;

use hive_runtime::{Capability, Fault, Limits, Sandbox, Subject};

use crate::support::{load, no_files, probe};

fn sandbox(start: &str, scan: &str, limits: Limits) -> Sandbox {
    Sandbox::with_limits(load(&probe(start, scan)).unwrap(), no_files(), limits)
}

fn assert_stopped_at_start_and_in_a_call(code: &str, limits: Limits, fault: Fault) {
    assert_eq!(sandbox(code, "", limits).scan().unwrap_err(), fault);
    let mut sandbox = sandbox("", code, limits);
    assert_eq!(sandbox.scan().unwrap_err(), fault);
    assert_eq!(sandbox.describe("key").unwrap().value, None);
}

fn hurried() -> Limits {
    Limits { scan_time: Duration::from_millis(100), ..Limits::default() }
}

fn small() -> Limits {
    Limits { memory: 1 << 20, ..Limits::default() }
}

#[test]
fn an_endless_loop_runs_out_of_time() {
    assert_stopped_at_start_and_in_a_call("(loop (br 0))", hurried(), Fault::OutOfTime);
}

#[test]
fn a_long_sleep_runs_out_of_time() {
    let sleep = "(call $block (call $timer (i64.const 3_600_000_000_000)))";
    assert_stopped_at_start_and_in_a_call(sleep, hurried(), Fault::OutOfTime);
}

#[test]
fn a_short_sleep_is_allowed_while_another_sandbox_is_stopped() {
    let mut patient = sandbox("", "(call $block (call $timer (i64.const 300_000_000)))", Limits::default());
    let mut looping = sandbox("", "(loop (br 0))", hurried());
    let looping = std::thread::spawn(move || looping.scan());
    assert_eq!(patient.scan().unwrap().value, []);
    assert_eq!(looping.join().unwrap(), Err(Fault::OutOfTime));
}

#[test]
fn endless_growth_runs_out_of_memory() {
    for grow in ["(memory.grow (i32.const 1))", "(table.grow $table (ref.null func) (i32.const 10000))"] {
        assert_stopped_at_start_and_in_a_call(
            &format!("(loop (drop {grow}) (br 0))"),
            small(),
            Fault::OutOfMemory,
        );
    }
}

#[test]
fn memories_share_one_budget() {
    let grow = |memory| format!("(drop (memory.grow {memory} (i32.const 10)))");
    assert!(sandbox("", &grow("$second"), small()).scan().is_ok());
    assert_eq!(sandbox(&grow("$first"), &grow("$second"), small()).scan(), Err(Fault::OutOfMemory));
}

#[test]
fn an_instance_that_grew_large_is_not_kept() {
    let mut sandbox =
        sandbox("", "(drop (memory.grow (i32.const 10)))", Limits { idle_memory: 1 << 19, ..small() });
    assert!((0..3).all(|_| sandbox.scan().is_ok()));
}

#[test]
fn hoarded_handles_reach_a_limit() {
    let fault = Fault::OverLimit("more than 256 handles".into());
    assert_stopped_at_start_and_in_a_call("(loop (drop (call $stderr)) (br 0))", Limits::default(), fault);
}

#[test]
fn a_handle_cannot_be_kept_past_its_call() {
    let kept = sandbox("", "(return (i32.const 0))", Limits::default()).scan();
    assert!(matches!(&kept, Err(Fault::Trapped(why)) if why.contains("borrow")), "{kept:?}");
}

#[test]
fn endless_recursion_traps_even_on_a_small_thread() {
    let mut sandbox = sandbox("", "(call $recurse)", Limits::default());
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(move || sandbox.scan()).unwrap();
    assert!(matches!(thread.join().unwrap(), Err(Fault::Trapped(why)) if why.contains("stack")));
}

#[test]
fn a_trap_carries_the_panic_message_and_a_fresh_instance_follows() {
    let on_second_call =
        "(if (i32.ge_u (global.get $calls) (i32.const 2)) (then (call $complain) unreachable))";
    let mut sandbox = sandbox("", on_second_call, Limits::default());
    for _ in 0..2 {
        assert!(sandbox.scan().is_ok());
        assert!(matches!(sandbox.scan(), Err(Fault::Trapped(why)) if why.starts_with("panicked: no luck (")));
        assert!(sandbox.take_log().is_empty());
    }
}

#[test]
fn the_log_is_bounded() {
    let mut sandbox = sandbox("", "(call $complain)", Limits::default());
    assert!((0..150).all(|_| sandbox.scan().is_ok()));
    assert_eq!(sandbox.take_log().len(), 200);
    assert!(sandbox.take_log().is_empty());
}

#[test]
fn a_missing_capability_runs_nothing() {
    let bond = sandbox("unreachable", "", Limits::default()).bind(&Subject::default());
    assert_eq!(bond, Err(Fault::Unsupported(Capability::Binding)));
}
