//! The manual: its generated pages are current, the others are short, and its links lead somewhere.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use xtask::{children, docs, files_beneath, name_of, workspace};

const MOST_HAND_WRITTEN_WORDS: usize = 18_000;

/// Every Markdown file of the project, less those that an agent wrote into a fixture, which are hidden files.
fn pages() -> Vec<PathBuf> {
    fn beneath(path: PathBuf) -> Vec<PathBuf> {
        match name_of(&path).as_str() {
            name if name.starts_with('.') || ["target", "node_modules"].contains(&name) => Vec::new(),
            name if name.ends_with(".md") => vec![path],
            _ => children(&path).unwrap().into_iter().flat_map(beneath).collect(),
        }
    }
    children(&workspace()).unwrap().into_iter().flat_map(beneath).collect()
}

/// A template elsewhere may say so too, but it is written by hand.
fn is_generated(page: &Path) -> bool {
    let says_so = |text: String| text.lines().take(5).any(|line| line.contains("generated from"));
    page.starts_with(workspace().join("docs")) && says_so(fs::read_to_string(page).unwrap())
}

fn links(text: &str) -> Vec<String> {
    let destination = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.to_string()),
        _ => None,
    };
    Parser::new_ext(text, Options::ENABLE_TABLES)
        .filter_map(destination)
        .filter(|it| !it.contains("://"))
        .collect()
}

/// As GitHub makes them from the headings.
fn anchors(text: &str) -> BTreeSet<String> {
    let (mut anchors, mut heading) = (BTreeSet::new(), String::new());
    for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(part) | Event::Code(part) => heading += &part,
            Event::End(TagEnd::Heading(_)) => {
                let kept = heading.replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "");
                anchors.insert(kept.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

/// The file that a link of `page` leads to, if it exists and has the link's heading.
fn follow(page: &Path, link: &str) -> Option<PathBuf> {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let file =
        if path.is_empty() { page.to_owned() } else { page.with_file_name(path) }.canonicalize().ok()?;
    (anchor.is_empty() || anchors(&fs::read_to_string(&file).ok()?).contains(anchor)).then_some(file)
}

#[test]
fn the_generated_pages_are_current() {
    for (path, text) in docs::pages(&workspace()).unwrap() {
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(workspace().join(path), &text).unwrap();
        }
        let is_current = fs::read_to_string(workspace().join(path)).is_ok_and(|committed| committed == text);
        assert!(is_current, "{path} is stale; run cargo xtask docs");
    }
}

#[test]
fn the_reference_is_generated_and_says_so() {
    let reference = files_beneath(&workspace().join("docs/reference")).unwrap();
    assert!(!reference.is_empty());
    for page in reference {
        assert!(is_generated(&page), "{}", page.display());
    }
}

#[test]
fn the_hand_written_pages_are_short() {
    let count = |page| (fs::read_to_string(&page).unwrap().split_whitespace().count(), page);
    let counts: Vec<(_, PathBuf)> =
        pages().into_iter().filter(|page| !is_generated(page)).map(count).collect();
    assert!(counts.iter().any(|(_, page)| page.ends_with("docs/tutorial.md")));
    let total: usize = counts.iter().map(|(words, _)| words).sum();
    assert!(total < MOST_HAND_WRITTEN_WORDS, "they have {total} words: {counts:?}");
}

#[test]
fn every_link_leads_somewhere_and_every_page_is_linked() {
    let (mut dead, mut linked) = (Vec::new(), BTreeSet::new());
    for page in pages() {
        for link in links(&fs::read_to_string(&page).unwrap()) {
            match follow(&page, &link) {
                Some(file) => linked.extend((!link.starts_with('#')).then_some(file)),
                None => dead.push(format!("{}: {link}", page.display())),
            }
        }
    }
    assert!(dead.is_empty(), "dead links:\n{}", dead.join("\n"));
    let mut orphans = files_beneath(&workspace().join("docs")).unwrap();
    orphans.retain(|file| !linked.contains(&file.canonicalize().unwrap()));
    assert!(orphans.is_empty(), "nothing links to {orphans:?}");
}

#[test]
fn a_link_to_a_missing_file_or_heading_is_dead() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("a.md");
    fs::write(&page, "# Run `hive`, twice\n\n```sh\n# a comment\n```\n").unwrap();
    assert!(follow(&page, "a.md#run-hive-twice").is_some() && follow(&page, "#run-hive-twice").is_some());
    assert!(follow(&page, "b.md").is_none() && follow(&page, "a.md#a-comment").is_none());
}
