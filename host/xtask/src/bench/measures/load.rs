//! The slowest `ping` while the daemon has all kinds of long work at once.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use hive_protocol::methods::{HistoryList, PaneLaunch, Ping};
use serde_json::{Value, json};

use super::Run;
use super::support::hive::{AGENT, Hive, Provider};
use super::support::journals::{SESSION_BYTES, Writer};
use super::support::samples::{Samples, show};
use super::support::table::Row;
use super::support::wait;

const GOAL: f64 = 50.0;
const TASKS: usize = 1000;
const BETWEEN_PINGS: Duration = Duration::from_millis(10);
const FLOOD: &str = r#"yes "$(printf '\033]7501;state=working\007\033]7501;state=done\007')""#;

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let hive = &Hive::start(run.program, Provider::With)?;
    super::checkpoint::fill_repository(hive)?;
    Writer::new()?.fill(&hive.path(""), run.full_or_quick(1000, 200), SESSION_BYTES)?;
    let call = |method: &str, params: Value| anyhow::Ok(hive.client.request::<Value>(method, &params)?.0);
    let (agent, holder) = (hive.agent()?, hive.shell()?);
    // Each of the second half wants what one of the first half holds, so all are looked at.
    for number in 0..TASKS {
        let paths =
            ["src", "tests", "docs"].map(|folder| format!("{folder}/part-{}/**", number % (TASKS / 2)));
        let id = call("task.add", json!({"title": "A task", "paths": paths}))?["task"]["id"].take();
        if number < TASKS / 2 {
            call("task.claim", json!({"id": id, "pane": holder}))?;
        }
    }
    rustix::fs::sync();
    let pings = |goes_on: &dyn Fn(usize) -> bool| {
        let mut samples = Samples::default();
        for _ in (0..).take_while(|count| goes_on(*count)) {
            wait::pause(BETWEEN_PINGS)?;
            let began = Instant::now();
            hive.client.call(&Ping {})?;
            samples.push(began.elapsed());
        }
        anyhow::Ok(samples)
    };
    let quiet = pings(&|count| count < 300)?.percentile(95);

    let argv = ["/bin/sh", "-c", FLOOD].map(String::from).into();
    hive.client.call(&PaneLaunch { argv, name: None, agent: Some(AGENT.into()), origin: hive.origin() })?;
    let is_indexed = &AtomicBool::new(false);
    let loaded = thread::scope(|scope| {
        let meanwhile = |work: &'_ dyn Fn(usize) -> Result<()>| {
            (0..).take_while(|_| !is_indexed.load(Relaxed)).try_for_each(work)
        };
        let next_task = move |_| {
            call("task.next", json!({})).and_then(|next| {
                ensure!(next["type"] == "none", "a task is free");
                Ok(())
            })
        };
        let checkpoint = move |round: usize| {
            fs::write(hive.path("project/0/0.txt"), round.to_string())?;
            hive.enter(agent, "say: on").and_then(|_| wait::pause(Duration::from_millis(200)))
        };
        let index = move || {
            let request =
                HistoryList { query: Some("a word".into()), in_messages: true, ..HistoryList::default() };
            let mut unread = std::iter::repeat_with(|| hive.client.call(&request).map(|found| found.unread));
            let last = unread.find(|unread| !matches!(unread, Ok(1..)));
            is_indexed.store(true, Relaxed);
            anyhow::Ok(last.transpose().map(drop)?)
        };
        let workers = [
            scope.spawn(move || meanwhile(&next_task)),
            scope.spawn(move || meanwhile(&checkpoint)),
            scope.spawn(index),
        ];
        let samples = pings(&|count| count == 0 || !is_indexed.load(Relaxed));
        workers.into_iter().try_for_each(|worker| worker.join().expect("it does not panic")).and(samples)
    })?;

    let (slowest, high) = (loaded.percentile(100), loaded.percentile(95));
    let ratio = slowest.div_duration_f64(quiet);
    let result = format!("{ratio:.0} times ({} against {}); p95 {}", show(slowest), show(quiet), show(high));
    let row = Row::new("Slowest `ping` under load, against a quiet daemon's p95", result);
    Ok(vec![row.goal(format!("at most {GOAL} times"), ratio <= GOAL)])
}
