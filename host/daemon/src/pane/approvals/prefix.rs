//! Which commands a prefix may stand for.

/// With any of these, a shell may run or write more than the first words say. Quotes are no excuse, since
/// shells quote differently and a program may hand its argument to another shell.
const SHELL_SYNTAX: &str = ";&|<>(){}$`\\!#";
const MOST_OFFERED: usize = 3;

/// The words of a command that is one program and its arguments.
pub(super) fn words(command: &str) -> Option<Vec<String>> {
    let is_odd = |it: char| SHELL_SYNTAX.contains(it) || it.is_control() || (it.is_whitespace() && it != ' ');
    let words = shlex::split(Some(command.trim_end_matches('\n')).filter(|it| !it.contains(is_odd))?)?;
    // After an assignment, any program may follow.
    words.first().is_some_and(|program| !program.contains('=')).then_some(words)
}

pub(super) fn starts(prefix: &str, command: &str) -> bool {
    words(prefix).zip(words(command)).is_some_and(|(prefix, command)| command.starts_with(&prefix))
}

/// The program, and the program with its subcommands.
pub(super) fn offered(command: &str) -> Vec<String> {
    let mut words = words(command).unwrap_or_default();
    let is_subcommand = |word: &&String| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|it| it.is_alphanumeric() || "-_:".contains(it))
    };
    words.truncate(MOST_OFFERED.min(1 + words.iter().skip(1).take_while(is_subcommand).count()));
    (1..=words.len()).map(|count| words[..count].join(" ")).filter(|it| starts(it, command)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_is_whole_words_of_a_single_command() {
        for covered in ["git status", "git  status -s 'a b'", "'git' status *.rs"] {
            assert!(starts("git status", covered), "{covered}");
        }
        for tail in [
            "x",
            "; rm a",
            " && rm a",
            " & rm a",
            " | sh",
            "\nrm a",
            "\rrm a",
            " $(rm a)",
            " `rm a`",
            " > a",
            " 2>a",
            " <(rm a)",
            " \"$(rm a)\"",
            " $X",
            " '",
            " \\\n",
            " 'a; b'",
            " *(e:x:)",
        ] {
            assert!(!starts("git status", &format!("git status{tail}")), "{tail}");
        }
        assert!(
            !starts("git status", "PAGER=x git status") && !starts("A=1", "A=1 rm b") && !starts("", "rm")
        );
    }

    #[test]
    fn the_program_and_its_subcommands_are_offered() {
        assert_eq!(offered("npm run test:unit more"), ["npm", "npm run", "npm run test:unit"]);
        assert_eq!(offered("./build -j2 all"), ["./build"]);
        assert!(offered("make && make install").is_empty());
    }
}
