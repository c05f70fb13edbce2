//! `hive NAMESPACE VERB`: the methods that other tools run as commands in place of opening the socket.

use clap::{Args, Subcommand};
use hive_protocol::registry::CONTRACTS;
use hive_protocol::schema::MethodSchema;

use super::screen::ScreenNamespace;
use super::{params, print_reply};
use crate::failure::Failure;
use crate::mistyped;
use crate::output::{Outcome, Output};

/// A bare first word is the first of these that the method takes.
const SUBJECTS: [&str; 4] = ["pane", "target", "tab", "workspace"];

#[derive(Subcommand)]
pub enum Namespace {
    /// Call an `agent.*` method, and print its reply as JSON
    #[command(after_help = list_verbs("agent"))]
    Agent(Words),
    /// Call a `pane.*` method, and print its reply as JSON
    #[command(after_help = list_verbs("pane"))]
    Pane(Words),
    /// Call a `tab.*` method, and print its reply as JSON
    #[command(after_help = list_verbs("tab"))]
    Tab(Words),
    /// Call a `workspace.*` method, and print its reply as JSON
    #[command(after_help = list_verbs("workspace"))]
    Workspace(Words),
    #[command(flatten)]
    Screen(ScreenNamespace),
}

#[derive(Args)]
pub struct Words {
    /// The method's name after the dot; the verbs are listed below
    verb: String,
    /// The pane, tab or workspace, if any, and then parameters as for `hive call`
    #[arg(value_name = "KEY=VALUE")]
    params: Vec<String>,
}

impl Namespace {
    pub fn run(self, output: Output) -> Outcome {
        let (namespace, Words { verb, params: mut words }) = match self {
            Namespace::Agent(words) => ("agent", words),
            Namespace::Pane(words) => ("pane", words),
            Namespace::Tab(words) => ("tab", words),
            Namespace::Workspace(words) => ("workspace", words),
            Namespace::Screen(namespace) => return namespace.run(output),
        };
        let method = format!("{namespace}.{}", verb.replace('-', "_"));
        let refuse = |reason: String| Failure::new("USAGE", format!("{method}: {reason}"));
        let hint = || mistyped::hint(&verb, verbs(namespace));
        let schema = MethodSchema::named(&method)
            .ok_or_else(|| refuse(format!("there is no such method{}\n{}", hint(), list_verbs(namespace))))?;
        let subject = SUBJECTS.iter().find(|key| schema.params["properties"].get(key).is_some());
        if let Some((key, word)) = subject.zip(words.first_mut().filter(|word| !word.contains('='))) {
            *word = format!("{key}={word}");
        }
        print_reply(&method, &params::parse(&schema.params, &words).map_err(refuse)?.into())
    }
}

pub fn verbs(namespace: &str) -> impl Iterator<Item = &'static str> {
    CONTRACTS.iter().filter_map(move |it| it.method.strip_prefix(namespace)?.strip_prefix('.'))
}

fn list_verbs(namespace: &str) -> String {
    format!("Verbs: {}", verbs(namespace).collect::<Vec<_>>().join(", "))
}
