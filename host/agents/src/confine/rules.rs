//! Adding paths to a policy as they really are, behind their links.

use std::path::Path;

use hive_broker::without_links;
use hive_os::confine::{Area, Guard, Policy};

const MOST_LINKS: usize = 16;

#[derive(Default)]
pub struct Rules(pub Policy);

impl Rules {
    pub fn area(&mut self, path: &Path, area: Area) {
        self.0.areas.push((without_links(path), area));
    }

    /// Also holds each link on the way, which could otherwise be pointed elsewhere.
    pub fn guard(&mut self, path: &Path) {
        self.guard_links(path, MOST_LINKS);
        self.0.guards.push(Guard { path: without_links(path), stand_in: None });
    }

    pub fn guard_file(&mut self, path: &Path, stand_in: &str) {
        self.guard_links(path, MOST_LINKS);
        self.0.guards.push(Guard { path: without_links(path), stand_in: Some(stand_in.to_owned()) });
    }

    fn guard_links(&mut self, path: &Path, links_left: usize) {
        for link in path.ancestors().filter(|_| links_left > 0) {
            if let (Ok(target), Some(parent), Some(name)) =
                (link.read_link(), link.parent(), link.file_name())
            {
                self.0.guards.push(Guard { path: without_links(parent).join(name), stand_in: None });
                self.guard_links(&parent.join(target), links_left - 1);
            }
        }
    }
}
