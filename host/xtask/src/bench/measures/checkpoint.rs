//! A checkpoint of 50,000 files of which ten have changed, against `git status`.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::Run;
use super::support::hive::{Hive, Provider};
use super::support::samples::{Samples, show};
use super::support::table::Row;
use super::support::wait;

const GOAL: f64 = 2.0;
const FOLDERS: usize = 500;
const FILES_IN_EACH: usize = 100;
const CHANGED: usize = 10;
/// For the row of a new agent, which runs Git too.
const COUNTING_LINES: Duration = Duration::from_millis(800);

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let hive = Hive::start(run.program, Provider::With)?;
    fill_repository(&hive)?;
    let git = |words: &str| git(&hive, words);
    let (mut status, mut checkpoint) = (Samples::default(), Samples::default());
    for round in 0..run.full_or_quick(20, 5) {
        let pane = hive.agent()?;
        wait::pause(COUNTING_LINES)?;
        for folder in 0..CHANGED {
            fs::write(hive.path(&format!("project/{folder}/0.txt")), format!("round {round}\n"))?;
        }
        let began = Instant::now();
        git("status")?;
        status.push(began.elapsed());
        // The daemon holds an Enter for an agent until its checkpoint is stored.
        let began = Instant::now();
        hive.press(pane, "enter")?;
        checkpoint.push(began.elapsed());
        let kept = git("for-each-ref --count=1 --sort=-refname --format=%(refname) refs/hive")?;
        ensure!(
            git(&format!("show {}:0/0.txt", kept.trim()))? == format!("round {round}\n"),
            "no checkpoint was taken"
        );
    }
    hive.stop()?;

    let (status, checkpoint) = (status.percentile(50), checkpoint.percentile(50));
    let ratio = checkpoint.div_duration_f64(status);
    let result = format!("p50 {} against {}: {ratio:.1} times", show(checkpoint), show(status));
    Ok(vec![
        Row::new("A checkpoint against `git status`", result)
            .goal(format!("at most {GOAL} times"), ratio <= GOAL),
    ])
}

fn git(hive: &Hive, words: &str) -> Result<String> {
    let output = hive.command("git").args(words.split(' ')).output()?;
    ensure!(output.status.success(), "git {words}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

pub fn fill_repository(hive: &Hive) -> Result<()> {
    for folder in 0..FOLDERS {
        fs::create_dir(hive.path(&format!("project/{folder}")))?;
        for file in 0..FILES_IN_EACH {
            fs::write(hive.path(&format!("project/{folder}/{file}.txt")), format!("{folder} {file}\n"))?;
        }
    }
    for words in [
        "init -q",
        "add .",
        "-c user.name=Dev -c user.email=dev@example.com -c gc.auto=0 commit -qm first",
        "gc -q",
        "status",
    ] {
        git(hive, words)?;
    }
    Ok(())
}
