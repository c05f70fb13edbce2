//! What an agent asks of the user, as questions that are answered one after another.
//!
//! They come as the form of an elicitation, or as the input of a tool whose permission request takes the answers.

use std::collections::VecDeque;

use serde_json::{Map, Value, json};

use crate::wire::{Choice, Question, Reply};

pub struct Form {
    open: VecDeque<Field>,
    answers: Map<String, Value>,
    /// The option that a permission request's answers go with. None for an elicitation.
    option: Option<String>,
}

#[derive(Default)]
struct Field {
    text: String,
    /// Where a choice goes. Without one, choosing only accepts the form.
    name: Option<String>,
    /// Labels and their values. Null leaves the field out.
    choices: Vec<(String, Value)>,
    multiple: bool,
    /// Where words go.
    words_name: Option<String>,
    is_number: bool,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Form {
    /// None unless it is a form.
    pub fn of_elicitation(params: &Value) -> Option<Form> {
        let schema = params.get("requestedSchema")?;
        let message = params["message"].as_str().unwrap_or_default();
        let mut open = VecDeque::<Field>::new();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let mut field = Field::of_property(name, property);
            if field.choices.is_empty() && items(&schema["required"]).all(|it| it != name) {
                // Optional words after a choice are its "other".
                if let Some(last) = open.back_mut().filter(|it| it.words_name.is_none() && !field.is_number) {
                    last.words_name = field.words_name;
                    continue;
                }
                field.choices.push(("Skip".to_owned(), Value::Null));
            }
            open.push_back(field);
        }
        if open.is_empty() {
            open.push_back(Field { choices: vec![("Accept".to_owned(), Value::Null)], ..Field::default() });
        }
        if let Some(first) = open.front_mut().filter(|first| !first.text.contains(message)) {
            first.text = format!("{message}\n{}", first.text).trim().to_owned();
        }
        Some(Form { open, answers: Map::new(), option: None })
    }

    /// None unless its tool does nothing but ask, and so cannot be allowed for good.
    pub fn of_permission(params: &Value) -> Option<Form> {
        let option = |kind: &str| items(&params["options"]).find(|option| option["kind"] == kind);
        let submit =
            option("allow_once").filter(|_| option("allow_always").is_none())?["optionId"].as_str()?;
        let field = |(index, asked): (usize, &Value)| {
            let labels = asked["options"].as_array()?.iter().filter_map(|option| option["label"].as_str());
            Some(Field {
                text: asked["question"].as_str()?.to_owned(),
                name: Some(index.to_string()),
                choices: labels.map(|label| (label.to_owned(), label.into())).collect(),
                multiple: asked["multiSelect"] == true,
                words_name: Some(index.to_string()),
                is_number: false,
            })
        };
        let asked = items(&params["toolCall"]["rawInput"]["questions"]);
        let open =
            asked.enumerate().map(field).collect::<Option<VecDeque<_>>>().filter(|it| !it.is_empty())?;
        Some(Form { open, answers: Map::new(), option: Some(submit.to_owned()) })
    }

    /// None once all are answered.
    pub fn next(&self) -> Option<(Question, Vec<Choice>)> {
        let Field { text, choices, multiple, words_name, .. } = self.open.front()?;
        // To a daemon that knows no questions, these are choices that neither `allow` nor `deny` picks.
        let choice = |(index, (label, _)): (usize, &(String, Value))| Choice {
            id: index.to_string(),
            label: label.clone(),
            allows: true,
            lasts: true,
        };
        let question = Question { text: text.clone(), multiple: *multiple, free_text: words_name.is_some() };
        Some((question, choices.iter().enumerate().map(choice).collect()))
    }

    /// None if the reply does not fit the question.
    pub fn take(&mut self, reply: &Reply) -> Option<()> {
        let field = self.open.front()?;
        let (name, value) = match reply {
            Reply::Declined => return None,
            Reply::Words(words) if field.is_number => {
                (field.words_name.clone(), Value::Number(words.trim().parse().ok()?))
            }
            Reply::Words(words) => (Some(field.words_name.clone()?), words.as_str().into()),
            Reply::Choices(ids) => {
                let value = |id: &String| Some(field.choices.get(id.parse::<usize>().ok()?)?.1.clone());
                let values = ids.iter().map(value).collect::<Option<Vec<_>>>()?;
                let value = match (&values[..], field.multiple) {
                    ([value], false) => value.clone(),
                    ([], _) | (_, false) => return None,
                    _ if self.option.is_none() => values.into(),
                    _ => values.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ").into(),
                };
                (field.name.clone(), value)
            }
        };
        self.answers.extend(name.zip(Some(value).filter(|value| !value.is_null())));
        self.open.pop_front().map(drop)
    }

    pub fn accepted(self) -> Value {
        match self.option {
            Some(id) => json!({"outcome": {"outcome": "selected", "optionId": id}, "answers": self.answers}),
            None => json!({"action": "accept", "content": self.answers}),
        }
    }

    /// `action` is an elicitation's word for it.
    pub fn unanswered(&self, action: &str) -> Value {
        match self.option {
            Some(_) => json!({"outcome": {"outcome": "cancelled"}}),
            None => json!({"action": action}),
        }
    }
}

impl Field {
    fn of_property(name: &str, property: &Value) -> Field {
        let multiple = property["type"] == "array";
        let values = if multiple { &property["items"] } else { property };
        let titled =
            items(&values["oneOf"]).chain(items(&values["anyOf"])).map(|it| (&it["title"], &it["const"]));
        let choice = |(title, value): (&Value, &Value)| {
            let label = title.as_str().or(value.as_str()).map_or_else(|| value.to_string(), str::to_owned);
            (label, value.clone())
        };
        let choices: Vec<_> = match property["type"] == "boolean" {
            true => vec![("Yes".to_owned(), true.into()), ("No".to_owned(), false.into())],
            false => titled.chain(items(&values["enum"]).map(|it| (it, it))).map(choice).collect(),
        };
        // Either of the two may be the question, and the other its heading.
        let wordings = [&property["title"], &property["description"]].into_iter().filter_map(Value::as_str);
        let text = wordings.map(str::to_owned).reduce(|title, description| format!("{title}: {description}"));
        Field {
            text: text.unwrap_or(name.to_owned()),
            name: Some(name.to_owned()),
            words_name: choices.is_empty().then(|| name.to_owned()),
            is_number: choices.is_empty() && (property["type"] == "number" || property["type"] == "integer"),
            choices,
            multiple,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(ids: &[&str]) -> Reply {
        Reply::Choices(ids.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn a_form_is_asked_field_by_field_and_answered_in_its_own_values() {
        let properties = json!({
            "size": {"type": "string", "title": "Size", "oneOf": [{"const": "s", "title": "Small"}]},
            "size_other": {"type": "string"},
            "extras": {"type": "array", "items": {"enum": ["ham", "egg", "rye"]}},
            "hot": {"type": "boolean"},
            "count": {"type": "integer"},
            "note": {"type": "string"},
        });
        let schema = json!({"properties": properties, "required": ["count"]});
        let mut form =
            Form::of_elicitation(&json!({"message": "Your order?", "requestedSchema": schema})).unwrap();
        let (question, choices) = form.next().unwrap();
        assert_eq!(
            (&*question.text, question.free_text, &*choices[0].label),
            ("Your order?\nSize", true, "Small")
        );
        let words = |words: &str| Reply::Words(words.into());
        for (unfit, reply) in [
            (choose(&["7"]), words("huge")),
            (words("jam"), choose(&["0", "2"])),
            (choose(&["0", "1"]), choose(&["1"])),
            (words("a few"), words("3")),
            (choose(&[]), choose(&["0"])),
        ] {
            assert_eq!((form.take(&unfit), form.take(&reply)), (None, Some(())), "{reply:?}");
        }
        assert_eq!(form.next(), None);
        let content = json!({"size_other": "huge", "extras": ["ham", "rye"], "hot": false, "count": 3});
        assert_eq!(form.accepted(), json!({"action": "accept", "content": content}));
    }

    #[test]
    fn the_questions_of_a_tool_are_answered_with_its_permission() {
        let asked =
            json!({"question": "Which?", "multiSelect": true, "options": [{"label": "A"}, {"label": "B"}]});
        let mut params = json!({
            "toolCall": {"rawInput": {"questions": [asked]}},
            "options": [{"optionId": "go", "kind": "allow_once"}, {"optionId": "no", "kind": "reject_once"}],
        });
        let mut form = Form::of_permission(&params).unwrap();
        form.take(&choose(&["0", "1"])).unwrap();
        let outcome = json!({"outcome": "selected", "optionId": "go"});
        assert_eq!(form.accepted(), json!({"outcome": outcome, "answers": {"0": "A, B"}}));
        params["options"][1]["kind"] = "allow_always".into();
        assert!(Form::of_permission(&params).is_none());
    }
}
