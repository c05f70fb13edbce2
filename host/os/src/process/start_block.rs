//! The arguments and the environment of a process, as macOS's `KERN_PROCARGS2` gives them: the number of arguments,
//! the program's path, padding, the arguments, the variables, and after more padding the loader's own words.

#[derive(Debug, Default, PartialEq, Eq)]
pub struct StartBlock {
    pub argv: Vec<String>,
    pub assignments: Vec<String>,
}

impl StartBlock {
    /// The bytes are the process's own memory, so they may be anything.
    pub fn parse(bytes: &[u8]) -> StartBlock {
        let Some((count, rest)) = bytes.split_first_chunk() else { return StartBlock::default() };
        let count = usize::try_from(i32::from_ne_bytes(*count)).unwrap_or(0);
        let text = String::from_utf8_lossy(rest);
        let mut words = text.split('\0').skip(1).skip_while(|word| word.is_empty()).map(str::to_owned);
        let argv = super::without_blanks(words.by_ref().take(count).collect());
        // A program that renames itself leaves more blanks than it had arguments.
        let assignments = words.skip_while(String::is_empty).take_while(|word| !word.is_empty()).collect();
        StartBlock { argv, assignments }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(count: i32, rest: &str, argv: &[&str], assignments: &[&str]) {
        let block = StartBlock::parse(&[&count.to_ne_bytes(), rest.replace('|', "\0").as_bytes()].concat());
        assert_eq!(block.argv, argv);
        assert_eq!(block.assignments, assignments);
    }

    #[test]
    fn the_count_tells_arguments_from_variables() {
        check(2, "/usr/bin/env||||env|A=1|B=2|C=||||loader=x|", &["env", "A=1"], &["B=2", "C="]);
        check(3, "/bin/sh|sh||two words|HOME=/h|", &["sh", "", "two words"], &["HOME=/h"]);
    }

    #[test]
    fn a_program_that_renamed_itself_keeps_its_variables() {
        check(3, "/bin/node|||wren||||||||||||HOME=/h|", &["wren"], &["HOME=/h"]);
    }

    #[test]
    fn a_block_that_is_cut_short_or_lies_gives_what_it_has() {
        check(2, "/bin/sh|sh|-i|", &["sh", "-i"], &[]);
        check(i32::MAX, "/bin/sh|sh|-", &["sh", "-"], &[]);
        check(-1, "/bin/sh", &[], &[]);
        assert_eq!(StartBlock::parse(&[1, 0]), StartBlock::default());
    }
}
