//! What `/proc` says. Without it, no process is known.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::{children, name_of};

/// Each thread's context switches, by a label that holds its name and its ids.
pub type Threads = BTreeMap<String, u64>;

/// The load average of the last minute.
pub fn load() -> Option<String> {
    Some(fs::read_to_string("/proc/loadavg").ok()?.split(' ').next()?.to_owned())
}

/// None once the process has ended.
pub fn parent(pid: u32) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    field(&status, "State").filter(|state| !state.starts_with('Z'))?;
    field(&status, "PPid")?.parse().ok()
}

/// Their proportional set size, in which a shared page is split among those who share it.
pub fn mebibytes(pids: &[u32]) -> f64 {
    sum_of("Pss", pids)
}

/// The part of that which is no file's, and so does not depend on what the kernel has cached.
pub fn anonymous_mebibytes(pids: &[u32]) -> f64 {
    sum_of("Pss_Anon", pids)
}

fn sum_of(name: &str, pids: &[u32]) -> f64 {
    let kibibytes = |pid| {
        let sums = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
        field(&sums, name)?.strip_suffix(" kB")?.parse::<f64>().ok()
    };
    pids.iter().filter_map(kibibytes).sum::<f64>() / 1024.0
}

/// What their living threads have run for, in user and kernel code.
pub fn cpu_time(pids: &[u32]) -> Duration {
    let tasks = pids.iter().flat_map(|pid| children(Path::new(&format!("/proc/{pid}/task")))).flatten();
    let nanoseconds = |task: std::path::PathBuf| {
        fs::read_to_string(task.join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
    };
    Duration::from_nanos(tasks.filter_map(nanoseconds).sum())
}

pub fn threads(pids: &[u32]) -> Result<Threads> {
    let mut threads = Threads::new();
    for pid in pids {
        for task in children(Path::new(&format!("/proc/{pid}/task")))? {
            let Ok(status) = fs::read_to_string(task.join("status")) else { continue };
            let count = |name| field(&status, name).and_then(|count| count.parse::<u64>().ok());
            let switches = count("voluntary_ctxt_switches").zip(count("nonvoluntary_ctxt_switches"));
            let (waits, preemptions) = switches.context("this kernel does not count context switches")?;
            let name = field(&status, "Name").unwrap_or_default();
            threads.insert(format!("{name} (thread {} of {pid})", name_of(&task)), waits + preemptions);
        }
    }
    Ok(threads)
}

/// The threads that ran between two readings, and how often. One that ended ran at least once.
pub fn woken(before: &Threads, after: &Threads) -> Vec<(String, u64)> {
    let ran = after.iter().map(|(thread, count)| (thread, count - before.get(thread).unwrap_or(&0)));
    let ended = before.keys().filter(|thread| !after.contains_key(*thread)).map(|thread| (thread, 1));
    ran.chain(ended).filter(|(_, count)| *count > 0).map(|(thread, count)| (thread.clone(), count)).collect()
}

fn field<'a>(status: &'a str, name: &str) -> Option<&'a str> {
    status.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_start_or_end_count_as_woken() {
        let reading = |threads: [(&str, u64); 3]| threads.map(|(name, count)| (name.to_owned(), count));
        let before = reading([("busy", 2), ("ended", 9), ("quiet", 5)]).into();
        let after = reading([("busy", 6), ("new", 3), ("quiet", 5)]).into();
        assert_eq!(woken(&before, &after), reading([("busy", 4), ("new", 3), ("ended", 1)]));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_sleep_is_seen_as_a_wake_up() {
        let read = || threads(&[std::process::id()]).unwrap();
        let before = read();
        std::thread::sleep(std::time::Duration::from_millis(1));
        assert_ne!(woken(&before, &read()), []);
    }
}
