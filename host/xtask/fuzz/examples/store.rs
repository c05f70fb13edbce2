//! The files of an agent of the bundled catalog. The first byte picks the provider.
//!
//! The byte 0xFF, which no text holds, starts a file: its path, a line feed and its content. A path that comes again
//! is written anew while the session is followed. The session is the first that the provider lists.
#![cfg_attr(feature = "libfuzzer", no_main)]

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use globset::{GlobBuilder, GlobMatcher};
use hive_sdk::testing::Transcript;
use hive_sdk::{Denial, Entry, Files, Format, History, Journal, Place, Sink, Source, Value, jsonl};

const FILE: u8 = 0xff;
/// No input is long enough for so many pages.
const MOST_CALLS: usize = 100;

/// One root, under any name and without grants. The SDK's `Home` would spend most of the time compiling patterns.
#[derive(Default)]
struct Store<'a>(BTreeMap<&'a str, &'a [u8]>);

impl Store<'_> {
    /// Each line is a row, with tabs between its columns.
    fn table(&self, path: &str) -> Vec<Vec<Value>> {
        let column = |text: &str| match (text.parse(), text.parse()) {
            (Ok(integer), _) => Value::Integer(integer),
            (_, Ok(real)) => Value::Real(real),
            _ => text.into(),
        };
        let text = String::from_utf8_lossy(self.0.get(path).copied().unwrap_or_default());
        text.lines().map(|line| line.split('\t').map(column).collect()).collect()
    }
}

impl Files for Store<'_> {
    fn find(&self, root: &str, pattern: &str) -> Result<Vec<Entry>, Denial> {
        thread_local!(static KNOWN: RefCell<HashMap<String, Option<GlobMatcher>>> = RefCell::default());
        KNOWN.with_borrow_mut(|known| {
            if known.len() > 1000 {
                known.clear();
            }
            let glob = || GlobBuilder::new(pattern).literal_separator(true).build().ok();
            let matcher = known.entry(pattern.into()).or_insert_with(|| Some(glob()?.compile_matcher()));
            let matcher = matcher.as_ref().ok_or_else(|| Denial::NotGranted(pattern.into()))?;
            let paths = self.0.keys().filter(|path| matcher.is_match(path));
            paths.map(|path| self.stat(&Place::new(root, *path))).collect()
        })
    }

    fn stat(&self, place: &Place) -> Result<Entry, Denial> {
        let size = self.0.get(&*place.path).ok_or(Denial::Missing)?.len() as u64;
        Ok(Entry { place: place.clone(), size, modified: 1_700_000_000_000 })
    }

    fn read(&self, place: &Place, offset: u64, length: u32) -> Result<Vec<u8>, Denial> {
        let rest =
            self.0.get(&*place.path).ok_or(Denial::Missing)?.get(offset as usize..).unwrap_or_default();
        Ok(rest[..rest.len().min(length as usize)].into())
    }

    fn locate(&self, absolute_path: &str) -> Option<Place> {
        Some(Place::new("project", absolute_path.strip_prefix("/project/")?))
    }

    fn location(&self, _: &str) -> Option<String> {
        Some("/project".into())
    }

    /// The files `messages` and `sums` hold what the queries select, but for the numbers of the rows.
    fn query(&self, _: &Place, sql: &str, parameters: &[Value]) -> Result<Vec<Vec<Value>>, Denial> {
        let numbered = |(number, row): (i64, Vec<Value>)| [vec![Value::Integer(number)], row].concat();
        let (messages, sums) = (|| (1..).zip(self.table("messages")), || self.table("sums").into_iter());
        Ok(match *parameters {
            [_, Value::Integer(after), Value::Integer(page)] => {
                messages().skip(after as usize).take(page as usize).map(numbered).collect()
            }
            [_, Value::Integer(after)] => {
                let read = messages().take(after as usize).count() as i64;
                sums().take(1).map(|row| numbered((read, row))).collect()
            }
            _ if sql.contains("cost") => sums().skip(1).collect(),
            _ => vec![vec!["own".into()]],
        })
    }

    fn watch(&self, _: &str, _: &str) -> Result<(), Denial> {
        Ok(())
    }
}

/// One source, as the host follows it.
#[derive(Default)]
struct Reader<P> {
    provider: P,
    told: Transcript,
    offset: usize,
}

impl<P: Journal> Reader<P> {
    fn catch_up(&mut self, source: &Source, store: &Store) {
        if source.format == Format::Database {
            let has_ended = (0..MOST_CALLS).any(|_| !self.call(|it, sink| it.database(source, store, sink)));
            return assert!(has_ended, "it asks for more without end");
        }
        let rest = store.read(&source.place, self.offset as u64, u32::MAX).unwrap_or_default();
        for line in rest.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            self.offset += line.len();
            self.call(|provider, sink| {
                jsonl::lines(line).for_each(|line| drop(provider.record(&line, source, sink)));
                provider.flush(source, sink);
                Ok(false)
            });
        }
    }

    /// Gives whether the provider asks for another call.
    fn call(&mut self, call: impl FnOnce(&mut P, &mut dyn Sink) -> hive_sdk::Result<bool>) -> bool {
        self.told.at(None);
        self.told.about(None);
        self.told.inherited(false);
        let more = call(&mut self.provider, &mut self.told);
        self.provider = serde_json::from_slice(&serde_json::to_vec(&self.provider).unwrap()).unwrap();
        more.unwrap_or(false)
    }
}

fn follow<P: Journal + History>(store: &Store, readers: &mut BTreeMap<String, Reader<P>>) {
    let describe = |key: String| Some((P::describe(store, &key).ok()??, key));
    let stored = P::scan(store).unwrap_or_default().into_iter();
    let Some((summary, key)) = stored.filter_map(|it| describe(it.key)).next() else { return };
    assert!(!summary.title.unwrap_or_default().contains('\n'));
    for source in P::sources(store, &summary.id, Some(&key)).unwrap_or_default() {
        let reader = readers.entry(format!("{source:?}")).or_default();
        reader.catch_up(&source, store);
        let before = reader.told.own.clone();
        reader.catch_up(&source, store);
        let after = &reader.told.own;
        assert_eq!((&before.turns, &before.items), (&after.turns, &after.items), "no file has changed");
        assert_eq!((&before.requests, before.compactions), (&after.requests, after.compactions));
    }
}

fn check<P: Journal + History>(files: &[u8]) {
    let (mut store, mut readers) = (Store::default(), BTreeMap::new());
    for file in files.split(|&byte| byte == FILE) {
        let Some(end) = file.iter().position(|&byte| byte == b'\n') else { continue };
        let Ok(path) = str::from_utf8(&file[..end]) else { continue };
        if store.0.contains_key(path) {
            follow::<P>(&store, &mut readers);
        }
        store.0.insert(path, &file[end + 1..]);
    }
    follow::<P>(&store, &mut readers);
}

hive_fuzz::fuzz_target!(|data: &[u8]| {
    let providers = [
        check::<hive_plugin_aider::Aider>,
        check::<hive_plugin_cline::Cline>,
        check::<hive_plugin_continue::Continue>,
        check::<hive_plugin_crush::Crush>,
        check::<hive_plugin_grok::Grok>,
        check::<hive_plugin_hermes::Hermes>,
        check::<hive_plugin_kimi::Kimi>,
        check::<hive_plugin_mistral_vibe::Vibe>,
    ];
    let Some((&provider, files)) = data.split_first() else { return };
    providers[usize::from(provider) % providers.len()](files);
});
