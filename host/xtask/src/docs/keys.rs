//! The terminal interface's keys, from its table of actions.

use std::path::Path;

use anyhow::{Context, Result};
use syn::Expr;

use super::{heading, quoted, source, table};

const ACTIONS: &str = "host/tui/src/actions.rs";

pub fn page(workspace: &Path) -> Result<String> {
    let file = source::parse(&workspace.join(ACTIONS))?;
    let groups = source::constants(&file).into_iter().find(|constant| constant.name == "GROUPS");
    let sections =
        groups.and_then(|groups| parts(groups.value)?.into_iter().map(section).collect::<Option<String>>());
    Ok(heading("Keys", "the terminal interface's table of actions")
        + "Each key follows the prefix, `Ctrl+]`. The [settings](settings.md) `keys` and `direct-keys` take the actions' names.\n"
        + &sections.with_context(|| format!("`GROUPS` in {ACTIONS} has another shape"))?)
}

fn section(group: &Expr) -> Option<String> {
    let [title, actions] = parts(group)?[..] else { return None };
    let row = |action| {
        let [name, keys, title] =
            parts(action)?.into_iter().map_while(source::text).collect::<Vec<_>>().try_into().ok()?;
        Some([quoted(keys.split_whitespace(), " or "), title, quoted([name], "")])
    };
    let rows = parts(actions)?.into_iter().map(row).collect::<Option<Vec<_>>>()?;
    Some(format!("\n## {}\n{}", source::text(title)?, table(["Key", "Does", "Action"], rows)))
}

fn parts(expression: &Expr) -> Option<Vec<&Expr>> {
    match expression {
        Expr::Reference(it) => parts(&it.expr),
        Expr::Array(it) => Some(it.elems.iter().collect()),
        Expr::Tuple(it) => Some(it.elems.iter().collect()),
        Expr::Call(it) => Some(it.args.iter().collect()),
        _ => None,
    }
}
