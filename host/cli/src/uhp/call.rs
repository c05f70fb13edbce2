//! Any method, by its name.

use clap::Args;
use hive_protocol::registry::CONTRACTS;
use hive_protocol::schema::MethodSchema;
use serde_json::Value;

use super::{follow, params};
use crate::failure::Failure;
use crate::host::Host;
use crate::mistyped;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Arguments {
    /// One of those that `hive uhp schema` lists
    method: String,
    /// `key=text` is typed by the schema, `key:=json` is taken as it is, `a.b=…` nests, and a key repeats for a list
    #[arg(value_name = "KEY=VALUE")]
    params: Vec<String>,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        // A method that this release lacks may still be one of the daemon's.
        let schema = MethodSchema::named(&self.method);
        let is_stream = schema.as_ref().is_some_and(|schema| schema.contract.is_stream());
        let params = params::parse(&schema.map_or(Value::Null, |schema| schema.params), &self.params)
            .map_err(|reason| Failure::new("USAGE", format!("{}: {reason}", self.method)))?;
        let reply = Host::find()?.reach(|client| client.request::<Value>(&self.method, &params));
        let (result, stream) = reply.map_err(Failure::from).map_err(|mut failure| {
            if MethodSchema::named(&self.method).is_none() {
                failure.message += &mistyped::hint(&self.method, CONTRACTS.iter().map(|it| it.method));
            }
            failure
        })?;
        Output { json: output.json || is_stream }.result(result.clone(), || format!("{result:#}"))?;
        follow(&self.method, stream)
    }
}
