//! The one timer behind all schedules.

use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::RunStatus;
use hive_protocol::{Error, Event};

use super::schedule::{self, Schedule};
use super::{Plan, Schedules, runs};
use crate::base::{invalid, now, seconds_now};

/// A timer stands still during a suspend and misses a jump of the clock, so the clock is read this often.
const LONGEST_NAP: Duration = Duration::from_secs(30);
/// After a smaller step back, the planned time stands, so that none is run twice.
const CLOCK_WAS_WRONG_S: i64 = 24 * 3600;

pub async fn keep_time(schedules: Rc<Schedules>) {
    loop {
        let mut has_failed = false;
        let time = seconds_now();
        for plan in schedules.plans.select(|plan| needs_attention(plan, time)) {
            if let Err(error) = advance(&schedules, plan, time) {
                tracing::error!("advancing an automation: {:?}", error.code);
                has_failed = true;
            }
        }
        let next = schedules.plans.rows().iter().filter_map(|plan| plan.automation.next_run_at).min();
        let Some(next) = next else {
            schedules.replanned.notified().await;
            continue;
        };
        let left = Duration::from_millis((next.cast_unsigned() * 1000).saturating_sub(now().0));
        let nap = if has_failed { LONGEST_NAP } else { left.min(LONGEST_NAP) };
        let _ = tokio::time::timeout(nap, schedules.replanned.notified()).await;
    }
}

fn needs_attention(plan: &Plan, now: i64) -> bool {
    plan.automation.next_run_at.is_some_and(|next| next <= now || plan.planned_at - now > CLOCK_WAS_WRONG_S)
}

fn advance(schedules: &Rc<Schedules>, mut plan: Plan, now: i64) -> Result<(), Error> {
    let automation = &mut plan.automation;
    let schedule = Schedule::of(&automation.trigger, now).map_err(invalid)?;
    if let Some(planned) = automation.next_run_at.filter(|planned| *planned <= now) {
        let due = schedule.latest_by(now).map_or(planned, |latest| latest.max(planned));
        // The last daemon may have died between storing the run and storing the next time.
        let is_known = runs::of(schedules, &automation.id)
            .iter()
            .any(|it| !it.shown.manual && it.shown.scheduled_at == due);
        if !is_known {
            let mut run = runs::new(schedules, automation, due)?;
            if !schedule::still_runs(&automation.policy, due, now) {
                run.shown.status = RunStatus::Skipped;
                run.shown.error = Some(format!("it was missed by {} seconds", now - due));
            }
            runs::submit(schedules, automation, run)?;
        }
    }
    automation.next_run_at = schedule.next_after(now);
    automation.enabled = automation.next_run_at.is_some();
    plan.planned_at = now;
    schedules.plans.put(&plan)?;
    schedules.fleet.events.publish(Event::AutomationUpdated(plan.automation));
    Ok(())
}
