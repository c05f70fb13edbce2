//! The limits and timings, from each constant whose doc comment starts with `Limit on TOPIC:` or `Timing of TOPIC:`.
//!
//! The rest of that paragraph describes it. If that starts with "bytes", the value is shown in binary units.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use syn::visit::Visit;
use syn::{BinOp, Expr, ExprLit, Lit};

use super::source::{self, Constant};
use super::{capitalised, heading, table};
use crate::{children, files_beneath};

const KINDS: [(&str, &str); 2] = [("Limit on ", "Limits on"), ("Timing of ", "Timings of")];
const SANDBOX: &str = "host/runtime/src/limits.rs";

type Rows = Vec<[String; 2]>;

pub fn page(workspace: &Path) -> Result<String> {
    let mut topics: BTreeMap<(&str, String), (String, Rows)> = BTreeMap::new();
    let crates = children(&workspace.join("host"))?.into_iter().filter(|folder| !folder.ends_with("xtask"));
    for path in crates.map(|folder| files_beneath(&folder.join("src"))).collect::<Result<Vec<_>>>()?.concat()
    {
        let text = fs::read_to_string(&path).unwrap_or_default();
        if !KINDS.iter().any(|(mark, _)| text.contains(&format!("/// {mark}"))) {
            continue;
        }
        let file = source::parse(&path)?;
        let constants = source::constants(&file);
        for Constant { name, about, value } in &constants {
            let Some((kind, topic, what)) = about.first().and_then(|it| marked(it)) else { continue };
            let value =
                shown(value, what, &constants).with_context(|| format!("{name} in {}", path.display()))?;
            let (_, rows) = topics.entry((kind, topic.to_lowercase())).or_insert((topic.into(), Vec::new()));
            rows.push([capitalised(what), value]);
        }
    }
    let mut page = heading("Limits", "the constants that enforce them");
    page += "\"Refused\" means an error that names the cause. `hive uhp capabilities` gives a running daemon's limits on\n\
             requests.\n";
    for ((kind, _), (topic, rows)) in topics {
        page += &format!("\n## {kind} {topic}\n{}", table(["What", "Value"], rows));
    }
    Ok(page
        + "\n## The sandbox of a provider\n\nA call that passes one of these is stopped, unless the row says otherwise.\n"
        + &sandbox(workspace)?)
}

/// The kind, the topic and the description.
fn marked(paragraph: &str) -> Option<(&'static str, &str, &str)> {
    KINDS.iter().find_map(|(mark, kind)| {
        let (topic, what) = paragraph.strip_prefix(mark)?.split_once(": ")?;
        Some((*kind, topic, what))
    })
}

/// The fields of the runtime's `Limits`, with their defaults.
fn sandbox(workspace: &Path) -> Result<String> {
    #[derive(Default)]
    struct Found<'a> {
        fields: Vec<&'a syn::Field>,
        values: Vec<&'a syn::FieldValue>,
    }
    impl<'a> Visit<'a> for Found<'a> {
        fn visit_item_struct(&mut self, it: &'a syn::ItemStruct) {
            self.fields.extend(it.fields.iter().filter(|_| it.ident == "Limits"));
        }

        fn visit_expr_struct(&mut self, it: &'a syn::ExprStruct) {
            self.values.extend(it.fields.iter().filter(|_| it.path.is_ident("Limits")));
        }
    }
    let (file, mut found) = (source::parse(&workspace.join(SANDBOX))?, Found::default());
    found.visit_file(&file);
    let row = |field: &&syn::Field| {
        let is_its = |it: &&&syn::FieldValue| matches!(&it.member, syn::Member::Named(name) if Some(name) == field.ident.as_ref());
        let default = found.values.iter().find(is_its).context("a field of `Limits` has no default")?;
        let what = source::paragraphs(&field.attrs).join(" ");
        let is_size = what.starts_with("Bytes") || what.contains("memory");
        let value = shown(&default.expr, if is_size { "bytes" } else { "" }, &source::constants(&file))?;
        Ok([what, value])
    };
    Ok(table(["What", "Value"], found.fields.iter().map(row).collect::<Result<Vec<_>>>()?))
}

fn shown(value: &Expr, what: &str, constants: &[Constant<'_>]) -> Result<String> {
    let parts = match value {
        Expr::Tuple(tuple) => &tuple.elems,
        Expr::Array(array) => &array.elems,
        Expr::Call(call) => {
            let Expr::Path(function) = &*call.func else { bail!("its value is no call of a function") };
            let count = || number(call.args.first().context("a time has no length")?, constants);
            match source::last_name(&function.path).as_str() {
                "from_secs" => return Ok(time(Duration::from_secs(count()?))),
                "from_millis" => return Ok(time(Duration::from_millis(count()?))),
                _ => &call.args,
            }
        }
        _ if what.starts_with("bytes") => return Ok(bytes(number(value, constants)?)),
        _ => return Ok(grouped(number(value, constants)?)),
    };
    Ok(parts.iter().map(|part| shown(part, what, constants)).collect::<Result<Vec<_>>>()?.join("; "))
}

fn number(value: &Expr, constants: &[Constant<'_>]) -> Result<u64> {
    Ok(match value {
        Expr::Lit(ExprLit { lit: Lit::Int(literal), .. }) => literal.base10_parse()?,
        Expr::Paren(inner) => number(&inner.expr, constants)?,
        Expr::Binary(binary) => {
            let (left, right) = (number(&binary.left, constants)?, number(&binary.right, constants)?);
            match binary.op {
                BinOp::Add(_) => left + right,
                BinOp::Sub(_) => left - right,
                BinOp::Mul(_) => left * right,
                BinOp::Div(_) => left / right,
                BinOp::Shl(_) => left << right,
                _ => bail!("its value has an operator that is not understood"),
            }
        }
        Expr::Path(it)
            if it.path.segments.iter().map(|part| &part.ident).eq(["frame", "MAX_BYTES"].iter()) =>
        {
            hive_protocol::frame::MAX_BYTES as u64
        }
        Expr::Path(it) => {
            let named = constants.iter().find(|constant| it.path.is_ident(&constant.name));
            number(named.context("its value names a constant of another file")?.value, constants)?
        }
        _ => bail!("its value is not plain arithmetic"),
    })
}

fn bytes(count: u64) -> String {
    let unit = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")]
        .into_iter()
        .find(|(size, _)| count.is_multiple_of(*size));
    unit.map_or_else(|| grouped(count), |(size, name)| format!("{} {name}", grouped(count / size)))
}

fn time(length: Duration) -> String {
    let millis = length.as_millis();
    let unit = [(86_400_000, "d"), (3_600_000, "h"), (60_000, "min"), (1000, "s")]
        .into_iter()
        .find(|(size, _)| millis.is_multiple_of(*size));
    let (size, name) = unit.unwrap_or((1, "ms"));
    format!("{} {name}", millis / size)
}

fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(what: &str, value: &str) -> Result<String> {
        let file = syn::parse_file("const KIB: usize = 1 << 10;")?;
        shown(&syn::parse_str(value)?, what, &source::constants(&file))
    }

    #[test]
    fn values_are_worked_out_and_shown_in_their_units() {
        for (what, value, expected) in [
            ("bytes of it", "256 * KIB + KIB * 256 / 4", "320 KiB"),
            ("bytes of it", "8000", "8,000"),
            ("rows", "2_048_000", "2,048,000"),
            ("its time", "[Duration::from_secs(30 * 60), Duration::from_millis(1500)]", "30 min; 1500 ms"),
        ] {
            assert_eq!(check(what, value).unwrap(), expected);
        }
    }

    #[test]
    fn a_value_that_cannot_be_worked_out_is_an_error() {
        assert!(check("rows", "other::KIB").is_err() && check("rows", "KIB.pow(2)").is_err());
    }
}
