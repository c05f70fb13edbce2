//! Reading Rust source, so that a private constant or type can be documented without building its crate.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use syn::visit::Visit;
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

pub fn parse(file: &Path) -> Result<syn::File> {
    let read = || anyhow::Ok(syn::parse_file(&fs::read_to_string(file)?)?);
    read().with_context(|| format!("reading {}", file.display()))
}

/// The paragraphs of a doc comment, each on one line.
pub fn paragraphs(attributes: &[Attribute]) -> Vec<String> {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => text(&pair.value),
        _ => None,
    };
    let lines: Vec<_> = attributes.iter().filter_map(line).map(|line| line.trim().to_owned()).collect();
    lines.split(String::is_empty).filter(|lines| !lines.is_empty()).map(|lines| lines.join(" ")).collect()
}

pub fn text(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

/// The value of `#[serde(key = "value")]`, or an empty text for `#[serde(key)]`.
pub fn serde_option(attributes: &[Attribute], key: &str) -> Option<String> {
    let mut found = None;
    for attribute in attributes.iter().filter(|it| it.path().is_ident("serde")) {
        let each = |option: syn::meta::ParseNestedMeta<'_>| {
            let value = option.value().ok().map(|it| it.parse::<syn::LitStr>()).transpose()?;
            if option.path.is_ident(key) {
                found = Some(value.map(|it| it.value()).unwrap_or_default());
            }
            Ok(())
        };
        attribute.parse_nested_meta(each).ok()?;
    }
    found
}

pub struct Constant<'a> {
    pub name: String,
    pub about: Vec<String>,
    pub value: &'a Expr,
}

/// Those of a file and of its `impl` blocks, in order.
pub fn constants(file: &syn::File) -> Vec<Constant<'_>> {
    struct Found<'a>(Vec<Constant<'a>>);
    impl<'a> Visit<'a> for Found<'a> {
        fn visit_item_const(&mut self, it: &'a syn::ItemConst) {
            self.0.push(Constant {
                name: it.ident.to_string(),
                about: paragraphs(&it.attrs),
                value: &it.expr,
            });
        }

        fn visit_impl_item_const(&mut self, it: &'a syn::ImplItemConst) {
            self.0.push(Constant {
                name: it.ident.to_string(),
                about: paragraphs(&it.attrs),
                value: &it.expr,
            });
        }
    }
    let mut found = Found(Vec::new());
    found.visit_file(file);
    found.0
}

pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}
