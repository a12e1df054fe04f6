//! Which files rank after the project's own source.

use store::fs::paths::Resolved;

/// [`is_secondary`], with a look at the disk.
pub fn is_secondary_or_built(path: &Resolved) -> bool {
    is_secondary(path.shown()) || is_built(path.real())
}

/// A compiler's output outside `dist`, known by the typings or source map that came with it.
fn is_built(file: &std::path::Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let has_beside = |endings: [&str; 3]| endings.iter().any(|ending| file.with_extension(ending).exists());
    name.ends_with(".d.cts")
        || name.ends_with(".d.mts")
        || name.ends_with(".js") && has_beside(["d.ts", "js.map", "ts"])
        || (name.ends_with(".cjs") || name.ends_with(".mjs")) && has_beside(["d.ts", "d.cts", "d.mts"])
}

/// Tests, fixtures, and generated or vendored code, which rank after the project's own source.
pub fn is_secondary(shown: &str) -> bool {
    const FOLDERS: [&str; 20] = [
        "test",
        "tests",
        "__test__",
        "__tests__",
        "spec",
        "specs",
        "testdata",
        "fixtures",
        "__mocks__",
        "selftests",
        "testing",
        "examples",
        "samples",
        "dist",
        "build",
        "generated",
        "__generated__",
        "vendor",
        "third_party",
        "node_modules",
    ];
    const MARKS: [&str; 12] = [
        ".test.",
        ".spec.",
        "_test.",
        "_spec.",
        "Test.",
        "Tests.",
        ".min.",
        ".generated.",
        ".gen.",
        ".pb.",
        "_pb2.",
        ".d.ts",
    ];
    let (folders, name) = shown.rsplit_once(['/', '\\']).unwrap_or(("", shown));
    name.starts_with("test_")
        || MARKS.iter().any(|mark| name.contains(mark))
        || folders.split(['/', '\\']).any(|folder| FOLDERS.contains(&folder))
}

/// A bundler's output, which repeats the source.
pub fn is_bundled(shown: &str) -> bool {
    shown.contains(".min.") || shown.ends_with("js") && shown.split(['/', '\\']).any(|folder| folder == "dist")
}

pub fn is_test(shown: &str) -> bool {
    let (folders, name) = shown.rsplit_once(['/', '\\']).unwrap_or(("", shown));
    name.starts_with("test_")
        || name == "tests.py"
        || [".test.", ".spec.", "_test.", "_spec.", "Test.", "Tests."].iter().any(|mark| name.contains(mark))
        || folders.split(['/', '\\']).any(|folder| {
            ["tests", "__test__", "__tests__", "spec", "specs"].contains(&folder)
                || folder == "test" && !name.ends_with(".py")
        })
}
