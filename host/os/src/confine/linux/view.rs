//! Building the confined view of the files.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::mounts::{self, Tree};
use super::{failed, failed_at};
use crate::confine::{Area, Policy};

/// Always a new, empty one.
pub const SHARED_MEMORY: &str = "/dev/shm";
/// Where the C library asks for the names of hosts and users.
pub const NAME_SERVICES: [&str; 4] =
    ["/run/nscd", "/run/systemd/resolve", "/run/systemd/userdb", "/var/lib/sss/pipes"];

/// What is to be mounted, taken while the real files can still be seen and written.
enum Source {
    Real { tree: Tree, is_folder: bool },
    Beneath(File),
    Nothing,
}

pub fn build(policy: &Policy) -> io::Result<()> {
    mounts::unshare(libc::CLONE_NEWNS)
        .and_then(|()| mounts::stop_propagation())
        .map_err(failed("the system does not let this user make a mount namespace"))?;
    let mut areas = Vec::new();
    for (path, area) in policy.areas.iter().filter(|(path, _)| path.exists()) {
        areas.push((path, *area, source(path, *area).map_err(failed_at(path))?));
    }
    areas.sort_by_key(|(path, ..)| path.components().count());

    mounts::make_all_read_only().map_err(failed("making the files read-only"))?;
    own_devices().map_err(failed("/dev"))?;
    let mut hidden = Vec::new();
    for (path, area, source) in areas {
        place(path, area, source).map_err(failed_at(path))?;
        hidden.retain(|earlier| *earlier != path);
        hidden.extend((area == Area::Hidden).then_some(path));
    }
    hidden.into_iter().try_for_each(|path| mounts::make_read_only(path).map_err(failed_at(path)))?;
    cover_sockets(policy)
}

/// Comes after the guards, which may have made the folders.
pub fn insert_files(policy: &Policy) -> io::Result<()> {
    for (file, text) in policy.inserts.iter().filter(|(file, _)| file.symlink_metadata().is_err()) {
        let Some(folder) = file.parent().filter(|folder| folder.is_dir()) else { continue };
        File::open(folder)
            .and_then(|real| scratch_folder(folder, Area::Scratch, &real))
            .and_then(|()| fs::write(file, text))
            .and_then(|()| mounts::make_read_only(folder))
            .map_err(failed_at(file))?;
    }
    Ok(())
}

fn source(path: &Path, area: Area) -> io::Result<Source> {
    Ok(match area {
        Area::Readable => Source::Real { tree: Tree::copy(path)?.read_only()?, is_folder: path.is_dir() },
        Area::Writable => Source::Real { tree: Tree::copy(path)?, is_folder: path.is_dir() },
        Area::Scratch | Area::Temporary => Source::Beneath(File::open(path)?),
        Area::Hidden => Source::Nothing,
    })
}

fn place(path: &Path, area: Area, source: Source) -> io::Result<()> {
    match source {
        Source::Real { tree, is_folder } => make_room(path, is_folder).and_then(|()| tree.attach(path)),
        Source::Beneath(real) if real.metadata()?.is_dir() => scratch_folder(path, area, &real),
        Source::Beneath(real) => scratch_file(path, real),
        Source::Nothing => make_room(path, true).and_then(|()| mounts::mount_new(c"tmpfs", path, "mode=700")),
    }
}

/// In an area that is hidden or that started empty, there is nothing yet to mount on.
fn make_room(path: &Path, is_folder: bool) -> io::Result<()> {
    match path.parent() {
        _ if path.exists() => Ok(()),
        Some(parent) if !is_folder => fs::create_dir_all(parent).and_then(|()| fs::write(path, "")),
        _ => fs::create_dir_all(path),
    }
}

fn scratch_folder(path: &Path, area: Area, real: &File) -> io::Result<()> {
    make_room(path, true)?;
    let permissions = real.metadata()?.permissions();
    mounts::mount_new(c"tmpfs", path, &format!("mode={:o}", real.metadata()?.mode() & 0o7777))?;
    let layer = |name| fs::create_dir(path.join(name)).and_then(|()| File::open(path.join(name)));
    let (upper, work) = (layer(".upper")?, layer(".work")?);
    upper.set_permissions(permissions)?;
    let [lower, upper_path, work_path] = [real, &upper, &work].map(mounts::path_of);
    let options = format!(
        "userxattr,lowerdir={},upperdir={},workdir={}",
        lower.display(),
        upper_path.display(),
        work_path.display()
    );
    match mounts::mount_new(c"overlay", path, &options) {
        // The kernel lays nothing over a folder that has mounts in it.
        Err(_) if area == Area::Temporary => Ok(()),
        mounted => mounted,
    }
}

fn scratch_file(path: &Path, mut real: File) -> io::Result<()> {
    let copy = Path::new(SHARED_MEMORY).join(".copy");
    let mut file = File::create(&copy)?;
    file.set_permissions(real.metadata()?.permissions())?;
    io::copy(&mut real, &mut file)?;
    make_room(path, false)?;
    Tree::copy(&copy)?.attach(path)?;
    fs::remove_file(copy)
}

/// The user's other terminals and shared memory are not the program's.
fn own_devices() -> io::Result<()> {
    mounts::mount_new(c"tmpfs", Path::new(SHARED_MEMORY), "mode=1777")?;
    mounts::mount_new(c"devpts", Path::new("/dev/pts"), "newinstance,ptmxmode=666,mode=620")
}

/// A read-only mount does not keep anyone from a socket, and Landlock does only since its ninth version.
fn cover_sockets(policy: &Policy) -> io::Result<()> {
    let table = fs::read("/proc/self/net/unix")?;
    let table = String::from_utf8_lossy(&table);
    let paths = table.lines().filter_map(|line| Path::new(&line[line.find(" /")? + 1..]).canonicalize().ok());
    let is_open = |path: &PathBuf| {
        policy.sockets.iter().any(|it| path.starts_with(it))
            || NAME_SERVICES.iter().any(|it| path.starts_with(it))
    };
    for path in paths.filter(|path| !is_open(path)) {
        if fs::metadata(&path).is_ok_and(|found| found.file_type().is_socket()) {
            match Tree::copy(Path::new("/dev/null"))?.read_only()?.attach(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                covered => covered.map_err(failed_at(&path))?,
            }
        }
    }
    Ok(())
}
