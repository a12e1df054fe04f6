//! The list of languages, and how a file's language is told.

use std::ops::Deref;
use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::languages::{
    build_files, c_family, component, csharp, dart, data, elixir, go, java, javascript, kotlin, lua, markdown, php,
    powershell, python, ruby, rust, scala, schemas, shell, sql, stylesheet, swift, terraform, zig,
};
use super::spec::{Family, Outliner, Spec};
use super::{braces, notebook};

macro_rules! languages {
    ($($variant:ident => $spec:path,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Language {
            $($variant,)*
            /// The fallback for any other language.
            #[default]
            Braces,
        }

        impl Language {
            /// Those with a parser.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn spec(self) -> &'static Spec {
                match self {
                    $(Self::$variant => &$spec,)*
                    Self::Braces => &BRACES,
                }
            }
        }
    };
}

languages! {
    TypeScript => javascript::specs::TYPESCRIPT,
    Tsx => javascript::specs::TSX,
    JavaScript => javascript::specs::JAVASCRIPT,
    Svelte => component::SVELTE,
    Vue => component::VUE,
    Astro => component::ASTRO,
    Html => component::HTML,
    Python => python::SPEC,
    Rust => rust::SPEC,
    Go => go::SPEC,
    Java => java::SPEC,
    C => c_family::C,
    Cpp => c_family::CPP,
    ObjectiveC => c_family::OBJECTIVE_C,
    CSharp => csharp::SPEC,
    Php => php::SPEC,
    Ruby => ruby::SPEC,
    Swift => swift::SPEC,
    Kotlin => kotlin::SPEC,
    Dart => dart::SPEC,
    Scala => scala::SPEC,
    Lua => lua::SPEC,
    Elixir => elixir::SPEC,
    Zig => zig::SPEC,
    Bash => shell::SPEC,
    PowerShell => powershell::SPEC,
    Sql => sql::SPEC,
    Terraform => terraform::SPEC,
    Make => build_files::MAKE,
    Docker => build_files::DOCKER,
    Css => stylesheet::CSS,
    Scss => stylesheet::SCSS,
    Less => stylesheet::LESS,
    GraphQl => schemas::GRAPHQL,
    Prisma => schemas::PRISMA,
    Protobuf => schemas::PROTOBUF,
    Json => data::JSON,
    Yaml => data::YAML,
    Toml => data::TOML,
    Markdown => markdown::SPEC,
}

static BRACES: Spec = Spec::new("brace matching", Family::Unknown, "", Outliner::Own(braces::outline));

impl Deref for Language {
    type Target = Spec;

    fn deref(&self) -> &Spec {
        self.spec()
    }
}

/// The endings of prose, data, media and build products, which define and use no names.
const NOT_SOURCE: &str = "txt rst adoc log csv tsv jsonl ndjson lock sum map po pot mo svg png jpg jpeg gif webp avif ico \
    bmp tif tiff psd pdf doc docx xls xlsx ppt pptx odt ods mp3 mp4 mov wav ogg webm ttf otf woff woff2 eot zip gz tgz bz2 xz \
    zst 7z tar jar whl o a so dylib dll exe lib obj pdb class pyc wasm node bin dat db sqlite parquet npy pkl patch diff";

/// Whether a file in no known language may be source all the same: a script, or in a language with no parser here.
pub fn may_be_source(path: &Path) -> bool {
    static ENDINGS: LazyLock<std::collections::HashSet<&str>> = LazyLock::new(|| NOT_SOURCE.split(' ').collect());
    let ending = path.extension().map(|ending| ending.to_string_lossy().to_ascii_lowercase());
    let is_prose = |stem: &std::ffi::OsStr| {
        ["README", "LICENSE", "COPYING", "NOTICE", "AUTHORS", "CHANGES", "CHANGELOG", "NEWS", "METADATA", "RECORD"]
            .iter()
            .any(|name| stem == *name)
    };
    path.ends_with("CMakeLists.txt")
        || !ending.is_some_and(|ending| ENDINGS.contains(&*ending)) && !path.file_stem().is_some_and(is_prose)
}

impl Language {
    /// By file name alone.
    pub fn for_path(path: &Path) -> Option<Self> {
        static BY_ENDING: LazyLock<std::collections::HashMap<&str, Language>> = LazyLock::new(|| {
            let endings = |&language: &Language| language.files.split(' ').map(move |ending| (ending, language));
            Language::ALL.iter().flat_map(endings).collect()
        });
        let name = path.file_name()?.to_string_lossy();
        let ending = &name[name.rfind('.').unwrap_or(0)..];
        // As in `Dockerfile.dev` and `Makefile.am`.
        let by_start = || {
            BY_ENDING
                .get(name.split('.').next()?)
                .filter(|it| matches!(it, Self::Make | Self::Docker) && may_be_source(path))
        };
        BY_ENDING.get(ending).or_else(|| BY_ENDING.get(ending.to_ascii_lowercase().as_str())).or_else(by_start).copied()
    }

    /// By file name, or by the first line of a script. Where languages share an ending, the text decides.
    pub fn for_file(path: &Path, text: &str) -> Option<Self> {
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("h") if c_family::looks_like_objective_c(text, true) => Some(Self::ObjectiveC),
            Some("h") if c_family::looks_like_cpp(text) => Some(Self::Cpp),
            Some("m") if !c_family::looks_like_objective_c(text, false) => None,
            _ if notebook::is_notebook(path) && !notebook::is_cells(text) => Some(Self::Json),
            _ => Self::for_path(path).or_else(|| Self::for_shebang(text)),
        }
    }

    pub fn for_shebang(text: &str) -> Option<Self> {
        let line = text.strip_prefix("#!")?.lines().next()?;
        line.split(['/', ' ']).find_map(|word| {
            let program = word.trim_end_matches(|end: char| end.is_ascii_digit() || end == '.');
            let runs = |language: &Self| language.interpreters.split_whitespace().any(|known| known == program);
            Self::ALL.iter().copied().find(runs)
        })
    }

    /// Its scripts are JavaScript or TypeScript.
    pub fn is_javascript(self) -> bool {
        self.family == Family::JavaScript
    }

    pub fn is_python(self) -> bool {
        self.family == Family::Python
    }

    /// Its scripts stand in markup.
    pub fn is_component(self) -> bool {
        matches!(self, Self::Svelte | Self::Vue | Self::Astro | Self::Html)
    }
}
