//! oxc recurses, and a stack overflow would end the process. This estimates how deep a file can take it.

use base::text::words::first_word;

use crate::scanner::{comment_length, string_length};

/// Several times the most that one level was seen to take, in the parser and in a walk of its tree.
const STACK_BYTES_PER_LEVEL: usize = 4096;
/// What fits on any thread's own stack.
const INLINE_LEVELS: usize = 250;
const MAX_LEVELS: usize = 50_000;
/// The parser backtracks over brackets, so its time grows faster than their depth.
const MAX_BRACKETS: usize = 500;

/// Runs `work` where the stack suffices for `text`; `None` if no stack would.
pub fn on_sufficient_stack<Output: Send>(text: &str, work: impl FnOnce() -> Output + Send) -> Option<Output> {
    let levels = levels(text.as_bytes())?;
    if levels <= INLINE_LEVELS {
        return Some(work());
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size((2 << 20) + levels * STACK_BYTES_PER_LEVEL);
        let outcome = thread.spawn_scoped(scope, work).ok()?.join();
        Some(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// What is open inside one pair of brackets.
#[derive(Default)]
struct Frame {
    /// Operators and keywords since the last `,` or `;`. Each may nest what follows it.
    chain: usize,
    /// `<` and `else`, which go on nesting across a `,` or `;`.
    lasting: usize,
    in_template: bool,
}

fn levels(bytes: &[u8]) -> Option<usize> {
    let mut outer: Vec<Frame> = Vec::new();
    let mut frame = Frame::default();
    let (mut below, mut deepest, mut at) = (0, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        at += 1;
        let mut opens = None;
        let mut closes = false;
        match byte {
            b'\\' => at += 1,
            b'$' if frame.in_template && rest.starts_with(b"${") => (at, opens) = (at + 1, Some(false)),
            b'`' if frame.in_template => closes = true,
            _ if frame.in_template => continue,
            b' ' | b'\t' | b'\r' | b'\n' | 0x80.. => continue,
            b'`' | b'(' | b'[' | b'{' => opens = Some(byte == b'`'),
            b')' | b']' | b'}' => closes = true,
            b'/' if matches!(rest.get(1), Some(b'/' | b'*')) => at += comment_length(rest) - 1,
            b'/' if starts_regex(&bytes[..at - 1]) => {
                (at, frame.chain) = (at + regex_length(rest) - 1, frame.chain + 1)
            }
            b'"' | b'\'' => at += string_length(rest).unwrap_or(1) - 1,
            b',' | b';' => frame.chain = 0,
            b'<' => frame.lasting += 1,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => {
                let word = first_word(rest);
                at += word.len() - 1;
                match word {
                    b"const" | b"let" | b"var" | b"import" if !follows_operator(&bytes[..at - word.len()]) => {
                        frame.chain = 0
                    }
                    b"else" | b"do" => frame.lasting += 1,
                    b"new" | b"typeof" | b"void" | b"delete" | b"await" | b"yield" | b"in" | b"instanceof" | b"as"
                    | b"satisfies" | b"keyof" | b"readonly" | b"unique" | b"infer" | b"extends" | b"is" | b"class" => {
                        frame.chain += 1
                    }
                    _ => {}
                }
            }
            _ => frame.chain += 1,
        }
        if let Some(in_template) = opens {
            frame.chain += 1;
            below += frame.chain + frame.lasting;
            outer.push(std::mem::replace(&mut frame, Frame { in_template, ..Frame::default() }));
        } else if let Some(resumed) = outer.pop_if(|_| closes) {
            below -= resumed.chain + resumed.lasting;
            frame = resumed;
        }
        deepest = deepest.max(below + frame.chain + frame.lasting);
        if deepest > MAX_LEVELS || outer.len() > MAX_BRACKETS {
            return None;
        }
    }
    Some(deepest)
}

fn follows_operator(before: &[u8]) -> bool {
    before.trim_ascii_end().last().is_some_and(|byte| b"=+-*%&|^!~?:.<".contains(byte))
}

fn starts_regex(before: &[u8]) -> bool {
    let before = before.trim_ascii_end();
    before.last().is_some_and(|byte| b"(,=:[!&|?".contains(byte))
        || before.ends_with(b"return")
        || before.ends_with(b"=>")
}

fn regex_length(rest: &[u8]) -> usize {
    let (mut at, mut in_class) = (1, false);
    while let Some(&byte) = rest.get(at).filter(|&&byte| byte != b'\n') {
        match byte {
            b'\\' => at += 1,
            b'[' | b']' => in_class = byte == b'[',
            b'/' if !in_class => return at + 1,
            _ => {}
        }
        at += 1;
    }
    at.min(rest.len())
}
