//! The commands in a line of a shell that has no grammar here: PowerShell, cmd, and what bash's grammar rejects.

/// Commands end at separators and brackets outside quotes. Each is a list of words, without their quotes.
pub fn split_plainly(line: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut quote) = (vec![], Vec::<String>::new(), None);
    // `None` between words, so that `""` is one.
    let mut word: Option<String> = None;
    let mut characters = line.char_indices().chain([(line.len(), '\n')]);
    let mut substitution_end = 0;
    while let Some((at, character)) = characters.next() {
        let rest = line.get(at + character.len_utf8()..).unwrap_or("");
        let is_in_word = || line[..at].ends_with(char::is_alphanumeric);
        let is_variable = || words.first().or(word.as_ref()).is_some_and(|first| first.starts_with(['$', '[']));
        match (quote.filter(|_| at < line.len()), character) {
            // To cmd an apostrophe is a letter.
            (None, '"' | '\'') if character == '"' || !is_in_word() => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (Some(open), _) if open == character => quote = None,
            (Some('"'), '$') if rest.starts_with('(') && at >= substitution_end => {
                let inner = rest[1..].split([')', '"']).next().unwrap_or("");
                substitution_end = at + inner.len() + 2;
                commands.extend(split_plainly(inner));
            }
            // cmd's escape and PowerShell's.
            (None, '^' | '`') | (Some('"'), '`') if rest.starts_with(|next: char| next == '"' || quote.is_none()) => {
                let escaped = characters.next().map(|(_, next)| next).filter(|next| !next.is_whitespace());
                escaped.into_iter().for_each(|next| word.get_or_insert_default().push(next));
            }
            // PowerShell runs what is assigned, unless that is a string.
            (None, '=') if is_variable() && !rest.trim_start().starts_with(['"', '\'']) => {
                (words, word) = (vec![], None)
            }
            (None, _) if character.is_whitespace() || ";|&(){}".contains(character) => {
                words.extend(word.take());
                if character == '\n' || !character.is_whitespace() {
                    commands.push(without_preamble(std::mem::take(&mut words)));
                }
            }
            _ => word.get_or_insert_default().push(character),
        }
    }
    commands
}

/// Drops what stands before the program: keywords, redirections, cmd's `@`, and the condition of its `if`.
fn without_preamble(mut words: Vec<String>) -> Vec<String> {
    let (mut start, mut is_condition) = (0, false);
    while let Some(first) = words.get(start).map(|word| word.trim_start_matches('@').to_lowercase()) {
        let second = words.get(start + 1).map(|word| word.to_lowercase()).unwrap_or_default();
        let is_redirection = first.trim_start_matches(|it: char| it.is_ascii_digit()).starts_with(['<', '>']);
        is_condition |= first == "if";
        start += match (first.as_str(), second.as_str()) {
            (_, "==" | "equ" | "neq" | "lss" | "leq" | "gtr" | "geq") if is_condition => 3,
            ("" | "if" | "then" | "do" | "else" | "and" | "or" | "not" | "!" | "$" | "." | "return", _) => 1,
            ("exist" | "defined" | "errorlevel", _) if is_condition => 2,
            _ if is_condition && (first == "/i" || first.contains("==")) => 1,
            (_, "in") if first.starts_with('$') => 2,
            _ if is_redirection => 1 + usize::from(first.ends_with(['<', '>'])),
            _ => break,
        };
    }
    words.drain(..start.min(words.len()));
    if let Some(program) = words.first_mut() {
        *program = program.trim_start_matches('@').to_owned();
    }
    words
}
