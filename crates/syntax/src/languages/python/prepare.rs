//! Hides from Python's grammar a notebook's prose, and the valid syntax that it lacks.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::builder::Builder;
use crate::masking::blank;
use crate::notebook;

pub fn prepare<'a>(text: &'a str, builder: &mut Builder) -> Cow<'a, [u8]> {
    static TYPE_PARAMETERS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^[ \t]*(?:async +)?(?:def|class|type) +\w+ *\[").expect("a valid pattern"));
    let mut source = notebook::python_only(text, builder);
    for list in TYPE_PARAMETERS.find_iter(text) {
        let (mut depth, mut default) = (0, None);
        for (at, byte) in (list.end()..).zip(text[list.end()..].bytes()).take(2000) {
            match byte {
                b'=' if depth == 0 => default = Some(at),
                b',' | b']' if depth == 0 => {
                    default.take().into_iter().for_each(|start| blank(&mut source.to_mut()[start..at]))
                }
                _ => {}
            }
            depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
            if depth < 0 {
                break;
            }
        }
    }
    source
}
