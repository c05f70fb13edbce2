//! Changes a TOML document in place, so that its comments, layout and unknown keys survive.

use toml_edit::{Item, Table, TableLike};

/// Makes in `file` the changes that lead from `before` to `after`.
pub(crate) fn apply(file: &mut dyn TableLike, before: &dyn TableLike, after: &dyn TableLike) {
    for (key, _) in before.iter().filter(|(key, _)| !after.contains_key(key)) {
        file.remove(key);
    }
    for (key, new) in after.iter() {
        let old = before.get(key);
        if old.is_some_and(|old| old.to_string() == new.to_string()) {
            continue;
        }
        match (new.as_table_like(), file.get_mut(key)) {
            (Some(new), None) => {
                let mut table = Table::new();
                // An empty table says something by being there.
                table.set_implicit(!new.is_empty());
                apply(&mut table, &Table::new(), new);
                file.insert(key, Item::Table(table));
            }
            (Some(new), Some(stored)) => {
                if let Some(stored) = stored.as_table_like_mut() {
                    apply(stored, old.and_then(Item::as_table_like).unwrap_or(&Table::new()), new);
                }
            }
            (None, Some(stored)) => set_value(stored, new),
            (None, None) => drop(file.insert(key, new.clone())),
        }
    }
}

/// Keeps the comments around a value, and those on the members that stay in a list.
fn set_value(stored: &mut Item, new: &Item) {
    let (Some(stored), Some(new)) = (stored.as_value_mut(), new.as_value()) else { return };
    if let (Some(list), Some(wanted)) = (stored.as_array_mut(), new.as_array()) {
        let mut wanted = wanted.iter().peekable();
        list.retain(|member| {
            wanted.next_if(|next| next.is_str() && next.as_str() == member.as_str()).is_some()
        });
        wanted.for_each(|member| list.push(member.clone()));
        return;
    }
    let decor = stored.decor().clone();
    *stored = new.clone();
    *stored.decor_mut() = decor;
}
