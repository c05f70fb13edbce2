//! The keys of the files that serde reads, from the fields of their types.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use syn::{GenericArgument, Item, PathArguments, Type};

use super::source::{self, paragraphs, serde_option};
use super::{heading, quoted, table};

pub fn settings(workspace: &Path) -> Result<String> {
    let sources = ["config/src/settings.rs", "config/src/screen_settings.rs"];
    Ok(heading("Settings", "the types that read them") + &describe(workspace, "Settings", &sources)?)
}

pub fn other_files(workspace: &Path) -> Result<String> {
    let modules = ["daemon/src/features/modules/manifest.rs", "daemon/src/features/modules/settings.rs"];
    let files: [(&str, &str, &[&str]); 4] = [
        ("Prices", "Document", &["manifest/src/prices.rs"]),
        ("Themes", "ThemeFile", &["daemon/src/features/modules/ui/themes.rs"]),
        ("Modules", "Manifest", &modules),
        ("Catalogs", "Index", &["catalog/src/catalogs/index.rs", "catalog/src/catalogs/reach.rs"]),
    ];
    let mut page = heading("Other files", "the types that read them");
    for (title, top, sources) in files {
        page += &format!("\n## {title}\n{}", describe(workspace, top, sources)?);
    }
    Ok(page)
}

/// The struct `top`, and then each struct that it holds. `sources` are beneath `host/`.
fn describe(workspace: &Path, top: &str, sources: &[&str]) -> Result<String> {
    let files = sources.iter().map(|path| source::parse(&workspace.join("host").join(path)));
    let items = files.collect::<Result<Vec<_>>>()?.into_iter().flat_map(|file| file.items).collect();
    let mut types = Types { items, met: vec![top.to_owned()] };
    let (mut text, mut next) = (String::new(), 0);
    while let Some(name) = types.met.get(next).cloned() {
        if next > 0 {
            text += &format!("\n### {name}\n");
        }
        text += &types.section(&name)?;
        next += 1;
    }
    Ok(text)
}

struct Types {
    items: Vec<Item>,
    /// The structs that need a section, in order.
    met: Vec<String>,
}

impl Types {
    fn section(&mut self, name: &str) -> Result<String> {
        let it = find_struct(&self.items, name).with_context(|| format!("there is no struct {name}"))?;
        let style = serde_option(&it.attrs, "rename_all");
        let mut rows = Vec::new();
        for field in it.fields.iter().filter(|field| serde_option(&field.attrs, "skip").is_none()) {
            let own = field.ident.as_ref().map(ToString::to_string).unwrap_or_default();
            let key = serde_option(&field.attrs, "rename").unwrap_or_else(|| spelled(&own, style.as_deref()));
            let about = paragraphs(&field.attrs).join(" ");
            ensure!(!about.is_empty(), "the manual needs a doc comment on `{name}::{own}`");
            rows.push([format!("`{key}`"), shape(&field.ty, &self.items, &mut self.met), about]);
        }
        let about: String =
            paragraphs(&it.attrs).iter().map(|paragraph| format!("\n{paragraph}\n")).collect();
        Ok(about + &table(["Key", "Value", "Meaning"], rows))
    }
}

/// Only one that has named fields.
fn find_struct<'a>(items: &'a [Item], name: &str) -> Option<&'a syn::ItemStruct> {
    items.iter().find_map(|item| match item {
        Item::Struct(it) if it.ident == name && matches!(it.fields, syn::Fields::Named(_)) => Some(it),
        _ => None,
    })
}

fn spelled(name: &str, style: Option<&str>) -> String {
    match style {
        Some("kebab-case") => name.replace('_', "-"),
        Some("lowercase") => name.to_lowercase(),
        Some("camelCase") => {
            let (first, rest) = name.split_once('_').unwrap_or((name, ""));
            rest.split('_').map(super::capitalised).fold(first.to_owned(), |all, word| all + &word)
        }
        _ => name.to_owned(),
    }
}

fn shape(of: &Type, items: &[Item], met: &mut Vec<String>) -> String {
    let Type::Path(path) = of else { return "any value".into() };
    let name = source::last_name(&path.path);
    let inner = path.path.segments.last().and_then(|segment| match &segment.arguments {
        PathArguments::AngleBracketed(it) => it.args.last(),
        _ => None,
    });
    if let Some(GenericArgument::Type(inner)) = inner {
        let inner = shape(inner, items, met);
        return match name.as_str() {
            "Option" => inner,
            "BTreeMap" => format!("table of {inner}"),
            _ => format!("list of {inner}"),
        };
    }
    if find_struct(items, &name).is_some() {
        met.extend((!met.contains(&name)).then(|| name.clone()));
        return format!("[{name}](#{})", name.to_lowercase());
    }
    let declared = items.iter().find_map(|item| match item {
        Item::Type(alias) if alias.ident == name => Some(shape(&alias.ty, items, met)),
        Item::Enum(it) if it.ident == name => Some(alternatives(it, items, met)),
        _ => None,
    });
    declared.unwrap_or_else(|| plain(&name).to_owned())
}

fn alternatives(of: &syn::ItemEnum, items: &[Item], met: &mut Vec<String>) -> String {
    let style = serde_option(&of.attrs, "rename_all");
    let each = |variant: &syn::Variant| match variant.fields.iter().next() {
        Some(field) => shape(&field.ty, items, met),
        None => quoted([spelled(&variant.ident.to_string(), style.as_deref())], ""),
    };
    of.variants.iter().map(each).collect::<Vec<_>>().join(" or ")
}

fn plain(name: &str) -> &'static str {
    match name {
        "bool" => "boolean",
        "u8" | "u32" | "u64" | "i64" => "integer",
        "f64" | "Rate" => "number",
        "PathBuf" => "path",
        "Date" => "date",
        "Span" | "Seconds" => "time, such as `30m`",
        "Grants" => "table",
        "Value" => "any value",
        _ => "text",
    }
}
