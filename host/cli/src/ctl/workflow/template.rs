//! Putting an item or a reply into a prompt.

/// Agents run a prompt that starts with one of these as a command of their own, or of the shell.
const COMMAND_MARKS: [char; 2] = ['/', '!'];

/// Only the template's author can make the prompt a command.
pub fn fill(template: &str, placeholder: &str, value: &str) -> String {
    let is_command = |text: &str| text.trim_start().starts_with(COMMAND_MARKS);
    let prompt = template.replace(placeholder, value);
    if is_command(&prompt) && !is_command(template) { format!("Input:\n{prompt}") } else { prompt }
}

#[cfg(test)]
mod tests {
    use super::fill;

    #[test]
    fn a_value_stays_text() {
        assert_eq!(fill("{item} and {item}", "{item}", "$& {item}"), "$& {item} and $& {item}");
        assert_eq!(fill("{input}", "{input}", "!ls"), "Input:\n!ls");
        assert_eq!(fill("/review {item}", "{item}", "a.rs"), "/review a.rs");
    }
}
