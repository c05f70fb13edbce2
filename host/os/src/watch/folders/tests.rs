use std::cell::Cell;
use std::os::unix::fs::PermissionsExt;

use rustix::fs::Mode;
use tempfile::TempDir;

use super::*;

/// Opens as many as it has left.
struct Rationed(Cell<usize>);

impl Opener for Rationed {
    fn open(&self, path: &Path, flags: OFlags) -> io::Result<File> {
        self.0.set(self.0.get().checked_sub(1).ok_or(rustix::io::Errno::MFILE)?);
        Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
    }
}

/// The folder `top` with the files `a.log` and `other`, of which only logs matter.
struct Scene {
    home: TempDir,
    folders: Folders<Rationed>,
}

impl Scene {
    fn new(interest: Interest) -> Scene {
        let matters = |path: &Path| path.extension().is_some_and(|it| it == "log");
        let folders = Folders::new(Rationed(Cell::new(100)), interest, matters);
        let mut scene = Scene { home: tempfile::tempdir().unwrap(), folders };
        fs::create_dir(scene.path("top")).unwrap();
        scene.write("top/a.log", "one");
        scene.write("top/other", "");
        scene.watch("top").unwrap();
        scene
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn watch(&mut self, name: &str) -> Result<(), ErrorKind> {
        self.folders.watch(&self.path(name)).map_err(|error| error.kind())
    }

    fn held(&self) -> Vec<String> {
        let mut held: Vec<_> = self.folders.open.values().map(|open| self.name_of(&open.path)).collect();
        held.sort();
        held
    }

    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(self.home.path()).unwrap().display().to_string()
    }

    /// What is told after an event on `name`. Whatever is not known to be a file ends in a slash.
    fn told(&mut self, name: &str, was_written: bool) -> Vec<String> {
        let (descriptor, _) = self.folders.open.iter().find(|(_, it)| it.path == self.path(name)).unwrap();
        self.folders.look_at(*descriptor, was_written);
        let words = |notice| match notice {
            Notice::Changed { paths, is_file: true } => self.name_of(&paths[0]),
            Notice::Changed { paths, is_file: false } => self.name_of(&paths[0]) + "/",
            Notice::Lost => "lost".to_owned(),
        };
        let told = self.folders.notices.iter().cloned().map(words).collect();
        self.folders.notices.clear();
        told
    }
}

const NOTHING: [&str; 0] = [];

#[test]
fn names_that_come_and_go_are_told_once_and_only_files_that_matter_are_held() {
    let mut scene = Scene::new(Interest::Contents);
    assert_eq!(scene.held(), ["top", "top/a.log"]);
    scene.write("top/b.log", "");
    fs::create_dir(scene.path("top/c.log")).unwrap();
    fs::remove_file(scene.path("top/a.log")).unwrap();
    // Watching again must not swallow what is yet to be told.
    scene.watch("top").unwrap();
    assert_eq!(scene.told("top", true), ["top/a.log", "top/b.log", "top/c.log/"]);
    assert_eq!(scene.told("top", true), NOTHING);
    assert_eq!(scene.held(), ["top", "top/b.log"]);
    scene.folders.unwatch(&scene.path("top"));
    assert_eq!(scene.held(), NOTHING);
}

#[test]
fn a_write_and_a_truncation_are_changes_a_read_is_none_and_a_mode_only_on_request() {
    for (interest, of_mode) in
        [(Interest::Contents, &[][..]), (Interest::ContentsAndMetadata, &["top/a.log"])]
    {
        let mut scene = Scene::new(interest);
        assert_eq!(scene.told("top/a.log", true), ["top/a.log"]);
        fs::read(scene.path("top/a.log")).unwrap();
        assert_eq!(scene.told("top/a.log", false), NOTHING);
        scene.write("top/a.log", "");
        assert_eq!(scene.told("top/a.log", false), ["top/a.log"]);
        fs::set_permissions(scene.path("top/a.log"), PermissionsExt::from_mode(0o400)).unwrap();
        assert_eq!(scene.told("top/a.log", false), of_mode);
    }
}

#[test]
fn a_file_that_is_replaced_is_followed_in_its_successor() {
    let mut scene = Scene::new(Interest::Contents);
    scene.write("draft", "two");
    fs::rename(scene.path("draft"), scene.path("top/a.log")).unwrap();
    assert_eq!(scene.told("top", true), ["top/a.log"]);
    scene.write("top/a.log", "longer");
    assert_eq!(scene.told("top/a.log", false), ["top/a.log"]);
}

#[test]
fn a_folder_that_goes_is_told_even_if_its_successor_is_watched_first() {
    let mut scene = Scene::new(Interest::Contents);
    fs::rename(scene.path("top"), scene.path("away")).unwrap();
    fs::create_dir(scene.path("top")).unwrap();
    scene.watch("top").unwrap();
    assert_eq!(scene.told("top", false), ["top/"]);
    assert_eq!(scene.held(), ["top"]);
    fs::remove_dir(scene.path("top")).unwrap();
    assert_eq!(scene.told("top", false), ["top/"]);
    assert_eq!(scene.held(), NOTHING);
    assert_eq!([scene.watch("top"), scene.watch("away/other")], [Err(ErrorKind::NotFound); 2]);
}

#[test]
fn what_matters_is_asked_again_at_each_watch() {
    let mut scene = Scene::new(Interest::Contents);
    scene.folders.matters = Box::new(|path| path.ends_with("other"));
    scene.watch("top").unwrap();
    assert_eq!(scene.held(), ["top", "top/other"]);
}

#[test]
fn running_out_of_descriptors_is_told_and_mended_by_the_next_watch() {
    let mut scene = Scene::new(Interest::Contents);
    scene.folders.opener.0.set(0);
    scene.write("top/b.log", "");
    assert_eq!(scene.told("top", true), ["lost"]);
    assert_eq!(scene.watch("top"), Err(ErrorKind::QuotaExceeded));
    scene.folders.opener.0.set(1);
    scene.watch("top").unwrap();
    assert_eq!(scene.held(), ["top", "top/a.log", "top/b.log"]);
}
