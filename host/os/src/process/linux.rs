//! Straight from `/proc`, which answers for one process without a scan of all.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rustix::time::{ClockId, clock_gettime};

use super::{Facts, MOST_OPEN_FILES, portable, variables, without_blanks};

const HARD_LIMIT_COLUMN: usize = 47;
/// A read that an `exec` has spoilt is followed by one that starts just after it.
const MOST_READS: usize = 20;
const LONGEST_EXEC: Duration = Duration::from_secs(5);

pub(super) struct Stat {
    pub pid: u32,
    name: String,
    pub parent: u32,
    group: u32,
    pub session: u32,
    terminal: i64,
    pub start_ticks: u64,
    /// In bytes. There is none while the kernel loads a new program.
    environment_size: Option<usize>,
}

pub(super) fn every_stat() -> impl Iterator<Item = Stat> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| stat(entry.file_name().to_str()?.parse().ok()?))
}

pub(super) fn stat(pid: u32) -> Option<Stat> {
    let bytes = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    // The name may itself hold spaces and parentheses.
    let (name, rest) = text.split_once('(')?.1.rsplit_once(')')?;
    let fields: Vec<&str> = rest.split_whitespace().collect();
    let is_alive = !matches!(*fields.first()?, "Z" | "X");
    let number = |index: usize| fields.get(index)?.parse::<usize>().ok();
    let [memory, code, start, end] = [20, 23, 47, 48].map(|index| number(index).unwrap_or(0));
    // The kernel's own threads, and a process that is ending, have no code because they have no memory.
    let is_loading = code == 0 && memory != 0;
    is_alive.then_some(Stat {
        pid,
        name: name.to_owned(),
        parent: fields.get(1)?.parse().ok()?,
        group: fields.get(2)?.parse().ok()?,
        session: fields.get(3)?.parse().ok()?,
        terminal: fields.get(4)?.parse().ok()?,
        start_ticks: fields.get(19)?.parse().ok()?,
        environment_size: (!is_loading).then(|| end.saturating_sub(start)),
    })
}

pub fn facts(pid: u32) -> Option<Facts> {
    let stat = stat(pid)?;
    Some(Facts {
        pid,
        parent: stat.parent,
        group: stat.group,
        name: stat.name,
        executable: link(format!("/proc/{pid}/exe")),
        argv: without_blanks(words(&fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default())),
        cwd: link(format!("/proc/{pid}/cwd")),
        started: start_time(stat.start_ticks),
        start_marker: stat.start_ticks.to_string(),
    })
}

pub(super) fn parent_of(pid: u32) -> Option<u32> {
    stat(pid).map(|stat| stat.parent)
}

pub fn group_of(pid: u32) -> Option<u32> {
    stat(pid).map(|stat| stat.group)
}

/// The device number of the terminal that controls a process.
pub fn terminal(pid: u32) -> Option<i64> {
    stat(pid).map(|stat| stat.terminal).filter(|device| *device != 0)
}

pub(super) fn children(pid: u32) -> Vec<u32> {
    // Some kernels are built without these lists.
    if !Path::new("/proc/thread-self/children").exists() {
        return portable::children(pid);
    }
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

/// The environment that the process started with. During an `exec` it reads as empty or cut, so that is waited out.
pub fn environment(pid: u32) -> BTreeMap<String, String> {
    let mut bytes = Vec::new();
    for _ in 0..MOST_READS {
        bytes = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
        if loaded_environment_size(pid).is_none_or(|size| size == bytes.len()) {
            break;
        }
    }
    variables(words(&bytes))
}

/// None if the process has ended, or the kernel only imitates Linux and tells no sizes.
fn loaded_environment_size(pid: u32) -> Option<usize> {
    let deadline = Instant::now() + LONGEST_EXEC;
    loop {
        if let Some(size) = stat(pid)?.environment_size {
            return Some(size);
        }
        stat(std::process::id())?.environment_size.filter(|_| Instant::now() < deadline)?;
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// In bytes, as `ps` counts it.
pub fn resident_memory(pid: u32) -> Option<u64> {
    let pages: u64 =
        fs::read_to_string(format!("/proc/{pid}/statm")).ok()?.split(' ').nth(1)?.parse().ok()?;
    Some(pages * rustix::param::page_size() as u64)
}

/// What a shell or a wrapper can have narrowed for a process, each by a name for people.
pub fn restraints(pid: u32) -> Option<BTreeMap<&'static str, String>> {
    let [status, limits, groups] =
        ["status", "limits", "cgroup"].map(|it| fs::read_to_string(format!("/proc/{pid}/{it}")).ok());
    let (status, limits) = status.zip(limits)?;
    let fields =
        |names: &[&str]| status.lines().filter(|line| names.iter().any(|it| line.starts_with(it))).collect();
    // Programs raise their own soft limits.
    let hard_limits = limits.lines().filter_map(|line| line.get(HARD_LIMIT_COLUMN..)).collect();
    let spaces = ["root", "ns/ipc", "ns/mnt", "ns/net", "ns/pid", "ns/user", "ns/uts"]
        .map(|it| fs::read_link(format!("/proc/{pid}/{it}")).ok());
    let priority =
        rustix::process::getpriority_process(rustix::process::Pid::from_raw(pid.cast_signed())).ok()?;
    Some(BTreeMap::from([
        ("control group", groups.unwrap_or_default()),
        ("limits", hard_limits),
        ("namespaces", format!("{spaces:?}")),
        ("priority", priority.to_string()),
        ("sandbox", fields(&["NoNewPrivs:", "Seccomp", "CapBnd:"])),
        ("umask", fields(&["Umask:"])),
        ("user and groups", fields(&["Uid:", "Gid:", "Groups:"])),
    ]))
}

pub fn open_paths(pid: u32) -> Vec<PathBuf> {
    let descriptors =
        fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten().take(MOST_OPEN_FILES);
    descriptors
        .filter_map(|descriptor| fs::read_link(descriptor.path()).ok())
        .filter(|path| path.is_absolute())
        .collect()
}

fn words(bytes: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(bytes).split_terminator('\0').map(str::to_owned).collect()
}

/// A program that updates itself runs on from a file that is gone.
fn link(path: String) -> Option<PathBuf> {
    fs::read_link(path).ok().map(crate::files::name_before_deletion)
}

/// From the two clocks, since the boot time in `/proc/stat` is only exact to a second.
fn start_time(ticks: u64) -> SystemTime {
    let now = SystemTime::now();
    let uptime = Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default();
    let since_boot = Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
    now - uptime.saturating_sub(since_boot)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_thread_of_the_kernel_is_waited_for() {
        const MAKER_OF_THREADS: u32 = 2;
        let has_them = stat(MAKER_OF_THREADS).is_some_and(|stat| stat.name == "kthreadd");
        let is_kernels =
            |stat: &Stat| has_them && stat.parent == MAKER_OF_THREADS && stat.name.starts_with('k');
        assert!(every_stat().filter(is_kernels).all(|stat| stat.environment_size == Some(0)));
        assert!(loaded_environment_size(std::process::id()).is_some_and(|size| size > 0));
    }
}
