//! The names that a language's standard library has. `scripts/standard-names.mjs` writes the lists, each as sorted
//! 32-bit FNV-1a hashes. A false match only makes an answer unknown.

#[derive(Clone, Copy)]
pub struct StandardNames(pub Option<&'static [u8]>);

impl StandardNames {
    /// `None` if there is no list.
    pub fn has(self, kind: &str, name: &str) -> Option<bool> {
        let hash = kind
            .bytes()
            .chain(name.bytes())
            .fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        Some(self.0?.as_chunks().0.binary_search(&hash.to_be_bytes()).is_ok())
    }

    /// With no list, it may have any.
    pub fn may_have_member(self, name: &str) -> bool {
        self.has(".", name).unwrap_or(true)
    }

    /// A name that is in scope everywhere.
    pub fn has_global(self, name: &str) -> bool {
        self.has("global ", name) == Some(true)
    }

    pub fn has_module(self, name: &str) -> bool {
        self.has("module ", name) == Some(true)
    }
}
