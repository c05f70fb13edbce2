//! Lists that can outgrow a frame. Each takes `offset`, and a reply that stops short gives `next_offset`.

use serde_json::Value;

use crate::frame;
use crate::registry::Contract;

pub const OFFSET: &str = "offset";
pub const NEXT_OFFSET: &str = "next_offset";
/// What an offset has beyond a place in the list is the daemon's mark of one reading.
pub const LONGEST_LIST: u64 = 1 << 20;
/// Left for the envelope.
const RESERVE: usize = 4096;

/// The field of the result that pages, and the methods that have it.
const LISTS: &[(&str, &str)] = &[
    ("actions", "module.action.list"),
    ("agents", "agent.list"),
    ("answers", "approval.standing"),
    ("automations", "automation.list"),
    ("branches", "git.branches"),
    ("commits", "git.log"),
    ("decisions", "approval.log"),
    ("files", "diff.list"),
    ("leases", "lease.list"),
    ("logs", "module.log.list"),
    ("modules", "module.list"),
    ("notes", "diff.note.list"),
    ("offers", "registry.offers"),
    ("panes", "pane.list"),
    ("prompts", "queue.list"),
    ("requests", "approval.list"),
    ("rows", "files.tree mission.snapshot"),
    ("runs", "automation.history"),
    ("sessions", "agent.sessions history.list"),
    ("tabs", "tab.list"),
    ("tasks", "task.list"),
    ("terminals", "terminal.backend.inventory"),
    ("turns", "turn.list"),
    ("workspaces", "node.list workspace.list"),
    ("worktrees", "worktree.list"),
];

impl Contract {
    /// The field of its result that pages, if one does.
    pub fn list(&self) -> Option<&'static str> {
        LISTS
            .iter()
            .find(|(_, methods)| methods.split(' ').any(|it| it == self.method))
            .map(|(field, _)| *field)
    }
}

/// What fits in a frame of a result's list, from `offset` on.
pub fn page(whole: &Value, list: &str, offset: u64) -> Value {
    let (Some(fields), Some(all)) = (whole.as_object(), whole[list].as_array()) else { return whole.clone() };
    let mut result: Value =
        fields.iter().filter(|(name, _)| *name != list).map(|(name, it)| (name, it.clone())).collect();
    let (start, mut bytes) = ((offset % LONGEST_LIST) as usize, RESERVE + frame::encode(&result).len());
    let mut fits = |item: &Value| {
        bytes += frame::encode(item).len();
        bytes <= frame::MAX_BYTES
    };
    // One that is too large alone fails the reply, where an empty page would be asked for without end.
    let page = all.iter().skip(start).enumerate().take_while(|(index, item)| fits(item) || *index == 0);
    let page: Vec<Value> = page.map(|(_, item)| item.clone()).collect();
    if start + page.len() < all.len() {
        result[NEXT_OFFSET] = (offset + page.len() as u64).into();
        result.get_mut("truncated").into_iter().for_each(|truncated| *truncated = true.into());
    }
    result[list] = page.into();
    result
}

/// The whole result, from a function that asks for the page at an offset.
pub fn join<E>(list: &str, mut page_at: impl FnMut(Option<u64>) -> Result<Value, E>) -> Result<Value, E> {
    let (mut all, mut offset) = (Vec::new(), None);
    loop {
        let mut page = page_at(offset)?;
        if let Value::Array(items) = page[list].take() {
            all.extend(items);
        }
        let next = page[NEXT_OFFSET].as_u64();
        if next <= std::mem::replace(&mut offset, next) {
            page[list] = all.into();
            return Ok(page);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::schema::MethodSchema;

    #[test]
    fn pages_fit_their_frames_and_join_to_the_whole() {
        let rows: Vec<String> = (0..700).map(|row| format!("{row}{}", "\u{1}".repeat(row * 3))).collect();
        let (whole, mut pages) = (json!({"rows": rows, "truncated": false, "root": "/"}), 0);
        let joined = join("rows", |offset| {
            let page = page(&whole, "rows", offset.unwrap_or(0));
            assert!(frame::encode(&page).len() < frame::MAX_BYTES);
            assert_eq!(page["truncated"], page.get(NEXT_OFFSET).is_some());
            pages += 1;
            Ok::<_, ()>(page)
        });
        assert_eq!((joined, pages), (Ok(whole), 5));
    }

    #[test]
    fn each_listed_method_has_that_list() {
        for (list, method) in
            LISTS.iter().flat_map(|(list, methods)| methods.split(' ').map(move |it| (list, it)))
        {
            let schema = MethodSchema::named(method).expect(method);
            assert_eq!(schema.result["properties"][list]["type"], "array", "{method}");
        }
    }
}
