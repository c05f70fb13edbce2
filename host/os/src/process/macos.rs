//! Through the system's `libproc`. The crate of that name gives neither a process's folder nor the paths of its
//! open files, and would need libclang to build.

use std::collections::BTreeMap;
use std::ffi::{OsString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::time::{Duration, SystemTime};

use rustix::process::{Pid, getsid};

use super::start_block::StartBlock;
use super::{Facts, LARGEST_FAMILY, MOST_OPEN_FILES, variables};

// These three are as in <sys/proc_info.h>. The libc crate lacks them.
const PROC_FLAG_CONTROLT: u32 = 0x80;
const PROC_PIDFDVNODEPATHINFO: c_int = 2;
/// `vnode_fdinfowithpath`
#[repr(C)]
struct OpenFile {
    _how_opened: [u64; 3],
    file: libc::vnode_info_path,
}
const _: () = assert!(size_of::<OpenFile>() == 1200);

/// For processes that start between counting and listing.
const SPARE_PIDS: usize = 256;

pub(super) struct Stat {
    pub pid: u32,
    pub parent: u32,
    pub session: u32,
    pub start_ticks: u64,
}

pub(super) fn every_stat() -> impl Iterator<Item = Stat> {
    // SAFETY: without a buffer, it only counts.
    let count = usize::try_from(unsafe { libc::proc_listallpids(null_mut(), 0) }).unwrap_or(0);
    // SAFETY: the size is that of the buffer.
    let all = pids(count + SPARE_PIDS, |buffer, size| unsafe { libc::proc_listallpids(buffer, size) });
    all.into_iter().filter_map(stat)
}

pub(super) fn stat(pid: u32) -> Option<Stat> {
    let details = details(pid)?;
    let session =
        getsid(Some(Pid::from_raw(pid.try_into().ok()?)?)).ok()?.as_raw_nonzero().get().unsigned_abs();
    Some(Stat { pid, parent: details.pbi_ppid, session, start_ticks: start_microseconds(&details) })
}

pub fn facts(pid: u32) -> Option<Facts> {
    let details = details(pid)?;
    let name = if details.pbi_name[0] == 0 { text(&details.pbi_comm) } else { text(&details.pbi_name) };
    // SAFETY: the structure holds only numbers.
    let folders = unsafe { ask::<libc::proc_vnodepathinfo>(pid, libc::PROC_PIDVNODEPATHINFO) };
    let start = start_microseconds(&details);
    Some(Facts {
        pid,
        parent: details.pbi_ppid,
        group: details.pbi_pgid,
        name: name.to_string_lossy().into_owned(),
        executable: executable(pid),
        argv: start_block(pid).argv,
        cwd: folders.and_then(|folders| path(folders.pvi_cdir.vip_path.as_flattened())),
        started: SystemTime::UNIX_EPOCH + Duration::from_micros(start),
        start_marker: start.to_string(),
    })
}

pub(super) fn parent_of(pid: u32) -> Option<u32> {
    outline(pid).map(|outline| outline.pbsi_ppid)
}

pub fn group_of(pid: u32) -> Option<u32> {
    outline(pid).map(|outline| outline.pbsi_pgid)
}

/// The device number of the terminal that controls a process.
pub fn terminal(pid: u32) -> Option<i64> {
    let details = details(pid).filter(|details| details.pbi_flags & PROC_FLAG_CONTROLT != 0)?;
    // All ones stand for no device.
    (details.e_tdev != u32::MAX).then_some(details.e_tdev.into())
}

pub(super) fn children(pid: u32) -> Vec<u32> {
    // SAFETY: the size is that of the buffer.
    pids(LARGEST_FAMILY, |buffer, size| unsafe { libc::proc_listchildpids(pid.cast_signed(), buffer, size) })
}

/// The environment that the process started with. The system withholds that of its own protected programs.
pub fn environment(pid: u32) -> BTreeMap<String, String> {
    variables(start_block(pid).assignments)
}

/// In bytes, as `ps` counts it.
pub fn resident_memory(pid: u32) -> Option<u64> {
    // SAFETY: the structure holds only numbers.
    unsafe { ask::<libc::proc_taskinfo>(pid, libc::PROC_PIDTASKINFO) }.map(|task| task.pti_resident_size)
}

/// The system tells nobody of another process's sandbox, limits or umask.
pub fn restraints(_pid: u32) -> Option<BTreeMap<&'static str, String>> {
    None
}

pub fn open_paths(pid: u32) -> Vec<PathBuf> {
    let pid = pid.cast_signed();
    let mut open = vec![libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; MOST_OPEN_FILES];
    let (buffer, size) = room(&mut open);
    // SAFETY: the size is that of the buffer.
    let filled = unsafe { libc::proc_pidinfo(pid, libc::PROC_PIDLISTFDS, 0, buffer, size) };
    open.truncate(usize::try_from(filled).unwrap_or(0) / size_of::<libc::proc_fdinfo>());
    let path_of = |it: &libc::proc_fdinfo| {
        // SAFETY: the structure holds only numbers, and the size is that of the buffer.
        let open: OpenFile = unsafe {
            fill(|buffer, size| libc::proc_pidfdinfo(pid, it.proc_fd, PROC_PIDFDVNODEPATHINFO, buffer, size))
        }?;
        path(open.file.vip_path.as_flattened())
    };
    open.iter()
        .filter(|it| it.proc_fdtype.cast_signed() == libc::PROX_FDTYPE_VNODE)
        .filter_map(path_of)
        .collect()
}

/// Only of this user's processes.
fn details(pid: u32) -> Option<libc::proc_bsdinfo> {
    // SAFETY: the structure holds only numbers.
    unsafe { ask::<libc::proc_bsdinfo>(pid, libc::PROC_PIDTBSDINFO) }
        .filter(|it| it.pbi_status != libc::SZOMB)
}

/// Also of another user's, so that a line of ancestors goes on through `sudo` and `login`.
fn outline(pid: u32) -> Option<libc::proc_bsdshortinfo> {
    // SAFETY: the structure holds only numbers.
    let outline = unsafe { ask::<libc::proc_bsdshortinfo>(pid, libc::PROC_PIDT_SHORTBSDINFO) };
    outline.filter(|it| it.pbsi_status != libc::SZOMB)
}

/// Noted once, so a later change of the clock does not move it.
fn start_microseconds(details: &libc::proc_bsdinfo) -> u64 {
    details.pbi_start_tvsec * 1_000_000 + details.pbi_start_tvusec
}

fn executable(pid: u32) -> Option<PathBuf> {
    let mut name: [c_char; _] = [0; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    let (buffer, size) = room(&mut name);
    // SAFETY: the size is that of the buffer.
    let length = unsafe { libc::proc_pidpath(pid.cast_signed(), buffer, size.unsigned_abs()) };
    path(&name).filter(|_| length > 0)
}

fn start_block(pid: u32) -> StartBlock {
    let mut question = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.cast_signed()];
    // SAFETY: the question has three parts, and the buffer below is null or has `size` bytes.
    let mut read = |buffer, size: &mut usize| unsafe {
        libc::sysctl(question.as_mut_ptr(), 3, buffer, size, null_mut(), 0) == 0
    };
    let mut size = 0;
    if !read(null_mut(), &mut size) {
        return StartBlock::default();
    }
    let mut bytes = vec![0u8; size];
    let is_read = read(bytes.as_mut_ptr().cast(), &mut size);
    bytes.truncate(if is_read { size } else { 0 });
    StartBlock::parse(&bytes)
}

/// # Safety
///
/// Any bytes must make a valid `T`.
unsafe fn ask<T>(pid: u32, flavor: c_int) -> Option<T> {
    // SAFETY: the size is that of the buffer, and the caller vouches for `T`.
    unsafe { fill(|buffer, size| libc::proc_pidinfo(pid.cast_signed(), flavor, 0, buffer, size)) }
}

/// `call` returns how many bytes it wrote. Fewer than all are a failure.
///
/// # Safety
///
/// Any bytes must make a valid `T`.
unsafe fn fill<T>(call: impl FnOnce(*mut c_void, c_int) -> c_int) -> Option<T> {
    let mut value = MaybeUninit::<T>::zeroed();
    let (buffer, size) = room(std::slice::from_mut(&mut value));
    // SAFETY: every byte is set, and the caller vouches for what they make.
    (call(buffer, size) == size).then(|| unsafe { value.assume_init() })
}

fn pids(most: usize, list: impl FnOnce(*mut c_void, c_int) -> c_int) -> Vec<u32> {
    let mut pids = vec![0u32; most];
    let (buffer, size) = room(&mut pids);
    list(buffer, size);
    pids.retain(|pid| *pid != 0);
    pids
}

fn room<T>(buffer: &mut [T]) -> (*mut c_void, c_int) {
    let size = c_int::try_from(size_of_val(buffer)).unwrap_or(0);
    (buffer.as_mut_ptr().cast(), size)
}

fn text(letters: &[c_char]) -> OsString {
    OsString::from_vec(letters.iter().map(|it| it.cast_unsigned()).take_while(|byte| *byte != 0).collect())
}

fn path(letters: &[c_char]) -> Option<PathBuf> {
    Some(PathBuf::from(text(letters))).filter(|path| path.is_absolute())
}
