//! Paths as the headers of a diff spell them.

/// Undoes git's quoting, in which unusual bytes are C escapes. A time after a tab is dropped.
pub fn unquoted(written: &str) -> String {
    let written = written.split('\t').next().unwrap_or("").trim();
    let Some(inside) = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return written.to_owned();
    };
    let (mut bytes, mut rest) = (vec![], inside.bytes());
    while let Some(byte) = rest.next() {
        bytes.push(match (byte == b'\\').then(|| rest.next()).flatten() {
            None => byte,
            Some(b't') => b'\t',
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(first @ b'0'..=b'3') => {
                rest.by_ref().take(2).fold(first - b'0', |value, digit| value << 3 | digit & 7)
            }
            Some(other) => other,
        });
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Takes off `a/` and `b/`, or git's other one-letter prefixes. Where both have the same, it is a real folder.
pub fn without_prefixes<'a>(old: &'a str, new: &'a str) -> Option<(&'a str, &'a str)> {
    let ((old_prefix, old), (new_prefix, new)) = (old.split_once('/')?, new.split_once('/')?);
    let is_prefix = |name| matches!(name, "a" | "b" | "c" | "i" | "o" | "w");
    (old_prefix != new_prefix && (old == new || is_prefix(old_prefix) && is_prefix(new_prefix))).then_some((old, new))
}

/// The one path of `diff --git a/PATH b/PATH`. It may hold spaces, but both halves are as long.
pub fn of_git_header(both: &str) -> Option<String> {
    let (old, new) = both.trim_end().split_at_checked(both.trim_end().len() / 2)?;
    let (old, new) = (unquoted(old), unquoted(new));
    let (old, new) = without_prefixes(&old, &new).unwrap_or((&old, &new));
    (old == new).then(|| old.to_owned())
}
