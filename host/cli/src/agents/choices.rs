//! The flags that choose values for an agent's options.

use std::collections::BTreeMap;

use clap::Args;

use crate::failure::Failure;

#[derive(Args)]
pub struct Choices {
    /// The value of the agent's `model` option
    #[arg(long)]
    model: Option<String>,
    /// The value of the agent's `mode` option
    #[arg(long)]
    mode: Option<String>,
    /// The value of any option that `hive agents show` lists
    #[arg(long = "option", value_name = "ID=VALUE", value_parser = parse_pair)]
    options: Vec<(String, String)>,
}

impl Choices {
    pub fn by_id(self) -> Result<BTreeMap<String, String>, Failure> {
        let named = [("model", self.model), ("mode", self.mode)];
        unique(named.into_iter().filter_map(|(id, value)| Some((id.to_owned(), value?))).chain(self.options))
    }
}

pub fn parse_pair(text: &str) -> Result<(String, String), String> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub fn unique(
    pairs: impl IntoIterator<Item = (String, String)>,
) -> Result<BTreeMap<String, String>, Failure> {
    let mut values = BTreeMap::new();
    for (name, value) in pairs {
        if values.insert(name.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
            return Err(Failure::new("USAGE", format!("{name} is given two values")));
        }
    }
    Ok(values)
}
