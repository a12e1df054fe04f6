//! The names that each language's standard library has. `scripts/standard-names.mjs` writes the lists, each as sorted
//! 32-bit FNV-1a hashes. A false match only makes an answer unknown.

use syntax::language::Language;
use syntax::spec::Family;

fn list(family: Family) -> Option<&'static [u8]> {
    Some(match family {
        Family::JavaScript => include_bytes!("standard_names/javascript.bin"),
        Family::Python => include_bytes!("standard_names/python.bin"),
        Family::Rust => include_bytes!("standard_names/rust.bin"),
        Family::Go => include_bytes!("standard_names/go.bin"),
        Family::Jvm => include_bytes!("standard_names/java.bin"),
        Family::Ruby => include_bytes!("standard_names/ruby.bin"),
        _ => return None,
    })
}

fn has(family: Family, kind: &str, name: &str) -> Option<bool> {
    let hash = kind
        .bytes()
        .chain(name.bytes())
        .fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    Some(list(family)?.as_chunks().0.binary_search(&hash.to_be_bytes()).is_ok())
}

/// With no list, it may have any.
pub fn may_have_member(language: Language, name: &str) -> bool {
    language == Language::Kotlin || has(language.family, ".", name).unwrap_or(true)
}

/// A name that is in scope everywhere.
pub fn has_global(family: Family, name: &str) -> bool {
    has(family, "global ", name) == Some(true)
}

pub fn has_module(family: Family, name: &str) -> bool {
    has(family, "module ", name) == Some(true)
}

/// A method of one of Go's standard interfaces.
pub fn is_interface_method(name: &str) -> bool {
    has(Family::Go, "interface ", name) == Some(true)
}
