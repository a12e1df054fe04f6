//! The errors that a server reports only because it is not the project's real checker.

use std::path::Path;

use project::paths::{folder_of, joined};
use store::fs::read::read_found;

use super::last_check::Problem;
use super::server::Server;
use super::toolchain::Toolchain;

const MISSING_MODULE: [i64; 2] = [2307, 2882];
/// Their types come from a plug-in or a bundler.
const COMPONENT_ENDINGS: [&str; 4] = [".vue", ".svelte", ".astro", ".mdx"];
/// TypeScript's codes for a runtime's missing types, and for what only a compiler option would allow.
const FOR_WANT_OF_A_CONFIG: [i64; 13] = [1192, 1259, 1343, 1375, 1378, 1470, 2580, 2582, 2591, 2593, 2867, 2868, 5097];
const RUNTIME_NAMES: [&str; 9] =
    ["'Deno'", "'Bun'", "'__dirname'", "'__filename'", "'global'", "'NodeJS'", "'node:", "'bun:", "'ImportMeta'"];
/// Of rust-analyzer's experimental checks, these need no more than a workspace's own source.
const UNRESOLVED_MEMBER: [&str; 2] = ["E0599", "E0559"];
const STD_DERIVES: &str = "derive Clone Copy Debug Default PartialEq Eq PartialOrd Ord Hash repr allow must_use non_exhaustive doc C u8 u16 u32";

fn quoted(message: &str, quote: char) -> impl Iterator<Item = &str> {
    message.split(quote).skip(1).step_by(2)
}

fn is_false_typescript(problem: &Problem) -> bool {
    let (code, folder) = (problem.kind.as_i64().unwrap_or(0), folder_of(&problem.path));
    let is_component = |specifier: &str| {
        COMPONENT_ENDINGS.iter().any(|ending| specifier.ends_with(ending))
            && (!specifier.starts_with('.') || joined(folder, specifier).is_file())
            || specifier.starts_with("astro:")
    };
    let has_config = |folder: &Path| ["tsconfig.json", "jsconfig.json"].iter().any(|name| folder.join(name).is_file());
    let is_about_runtime =
        || FOR_WANT_OF_A_CONFIG.contains(&code) || RUNTIME_NAMES.iter().any(|name| problem.message.contains(name));
    MISSING_MODULE.contains(&code) && quoted(&problem.message, '\'').next().is_some_and(is_component)
        || is_about_runtime() && !folder.ancestors().any(has_config)
}

impl Server {
    pub(super) fn is_false(&self, problem: &Problem) -> bool {
        match self.row.toolchain {
            Some(Toolchain::Rust) => self.may_be_from_macro(problem),
            _ => self.row.serves(Path::new("a.ts")) && is_false_typescript(problem),
        }
    }

    /// Procedural macros are not run, and one may give a type the member that seems to be missing.
    fn may_be_from_macro(&self, problem: &Problem) -> bool {
        let Some(written) =
            quoted(&problem.message, '`').nth(1).filter(|_| UNRESOLVED_MEMBER.iter().any(|code| problem.kind == *code))
        else {
            return false;
        };
        let name = written.split('<').next().and_then(|path| path.rsplit(['&', ' ', ':']).next()).unwrap_or(written);
        let heads = [format!("struct {name}"), format!("enum {name}")];
        let is_plain_in = |text: String| {
            let start = heads.iter().find_map(|head| text.find(head))?;
            let above = text[..start]
                .lines()
                .rev()
                .skip(1)
                .take_while(|line| !line.trim().is_empty() && !line.trim_end().ends_with(['}', ';']));
            let mut words = above
                .filter(|line| !line.trim_start().starts_with("//"))
                .flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
            Some(words.all(|word| word.is_empty() || STD_DERIVES.split(' ').any(|known| known == word)))
        };
        // A trait of a dependency that is not loaded may give it too.
        self.caveat.is_some() || self.disk.files().find_map(|file| is_plain_in(read_found(file)?)) == Some(false)
    }
}
