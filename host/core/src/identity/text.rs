/// Whether `word` stands alone somewhere in `text`, and not inside a longer word, a file name or a path.
pub(super) fn holds_word(text: &str, word: &str) -> bool {
    let joins = |neighbour: char| neighbour.is_alphanumeric() || matches!(neighbour, '.' | '/' | '\\');
    !word.is_empty()
        && text.match_indices(word).any(|(start, _)| {
            !text[..start].ends_with(joins) && !text[start + word.len()..].starts_with(joins)
        })
}
