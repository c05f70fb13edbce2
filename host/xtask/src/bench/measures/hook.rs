//! One run of `hive hook` by an agent, until its provider has heard it, against one of `/bin/true`.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};
use hive_protocol::methods::{AgentDeliver, ApprovalAnswer, ApprovalDecision, ApprovalList};

use super::Run;
use super::support::hive::{Hive, Provider};
use super::support::samples::{Samples, show};
use super::support::table::Row;
use super::support::wait;

const GOAL: f64 = 3.0;
/// The daemon takes only hooks that descend from the agent, so the agent runs this. It prints microseconds.
const SCRIPT: &str = r#"
echo '{"session": "child", "subagent": "child"}' > payload
for _ in $(seq "$1"); do
    a=${EPOCHREALTIME//[!0-9]}; /bin/true < payload
    b=${EPOCHREALTIME//[!0-9]}; "$HIVE_BIN_PATH" hook other < payload
    c=${EPOCHREALTIME//[!0-9]}; echo $((b - a)) $((c - b))
done > partial
mv partial timings
"#;

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let hive = Hive::start(run.program, Provider::With)?;
    fs::write(hive.path("project/script"), SCRIPT)?;
    let pane = hive.agent()?;
    let text = format!("run: bash script {}", run.full_or_quick(1000, 100));
    hive.client.call(&AgentDeliver {
        pane: pane.into(),
        text,
        timeout_ms: None,
        idempotency_key: None,
        force: false,
        agent_only: false,
    })?;
    let request =
        wait::until("the dialog", || Ok(hive.client.call(&ApprovalList::default())?.requests.pop()))?;
    let decision = Some(ApprovalDecision::Allow);
    hive.client.call(&ApprovalAnswer { id: request.id, decision, ..ApprovalAnswer::default() })?;
    let timings = wait::until("the timings", || Ok(fs::read_to_string(hive.path("project/timings")).ok()))?;
    hive.stop()?;

    let (mut bare, mut hook) = (Samples::default(), Samples::default());
    for line in timings.lines() {
        let (first, second) = line.split_once(' ').context("a line of timings has two numbers")?;
        bare.push(Duration::from_micros(first.parse()?));
        hook.push(Duration::from_micros(second.parse()?));
    }
    let (bare, hook) = (bare.percentile(50), hook.percentile(50));
    let ratio = hook.div_duration_f64(bare);
    let result = format!("p50 {} against {}: {ratio:.1} times", show(hook), show(bare));
    Ok(vec![
        Row::new("`hive hook` against `/bin/true`", result)
            .goal(format!("at most {GOAL} times"), ratio <= GOAL),
    ])
}
