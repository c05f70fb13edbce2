//! A session's models. Newer agents list them as a configuration option, and older ones beside it.

use agent_client_protocol::v1::schema::{
    SessionConfigKind, SessionConfigOption, SessionConfigOptionCategory, SessionConfigSelectOptions,
};
use serde::Deserialize;
use serde_json::Value;

use crate::wire::Named;

pub struct Models {
    /// The option that sets the model, if it is one.
    pub option: Option<String>,
    pub current: String,
    pub all: Vec<Named>,
}

impl Models {
    /// From the result of opening a session, or of setting an option.
    pub fn in_result(result: &Value) -> Option<Models> {
        let options = result["configOptions"].as_array().into_iter().flatten();
        let options: Vec<_> = options.filter_map(|it| SessionConfigOption::deserialize(it).ok()).collect();
        Models::among(&options).or_else(|| Models::listed(&result["models"]))
    }

    pub fn among(options: &[SessionConfigOption]) -> Option<Models> {
        let option = options.iter().find(|it| it.category == Some(SessionConfigOptionCategory::Model))?;
        let SessionConfigKind::Select(select) = &option.kind else { return None };
        let values: Vec<_> = match &select.options {
            SessionConfigSelectOptions::Ungrouped(values) => values.iter().collect(),
            SessionConfigSelectOptions::Grouped(groups) => groups.iter().flat_map(|it| &it.options).collect(),
            _ => return None,
        };
        Some(Models {
            option: Some(option.id.to_string()),
            current: select.current_value.to_string(),
            all: values.iter().map(|it| Named { id: it.value.to_string(), name: it.name.clone() }).collect(),
        })
    }

    fn listed(models: &Value) -> Option<Models> {
        let named = |model: &Value| {
            Some(Named { id: model["modelId"].as_str()?.into(), name: model["name"].as_str()?.into() })
        };
        Some(Models {
            option: None,
            current: models["currentModelId"].as_str()?.to_owned(),
            all: models["availableModels"].as_array()?.iter().filter_map(named).collect(),
        })
    }
}
