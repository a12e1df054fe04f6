//! The definition around a frame of a stack trace, as the languages print one.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use base::error::{Result, fail};
use base::text::lines::Lines;
use base::text::reply::{counted, listed};
use index::search::definitions::{Definition, Definitions};
use index::search::relevance::question::shared_ending;
use index::source::NoGrammar;
use project::installed::holds_libraries;
use regex::{Captures, Regex};
use store::fs::paths::{Resolved, with_slashes};
use store::fs::read::read_found;
use syntax::language::Language;
use syntax::outline::Symbol;

use crate::session::call::Call;
use crate::tools::place::line_in_file;

/// The place that a frame names.
struct Frame {
    path: String,
    line: usize,
    /// The JVM prints only a file's name, and its class's package. That gives the folders of `path`.
    package: Option<String>,
}

/// `None` if `written` is no frame, and so may be a name.
pub fn definition_around(call: &Call, written: &str, remarks: &mut Vec<String>) -> Option<Result<Definitions>> {
    let plain = line_in_file(call, "symbols", written.trim().trim_matches(['(', ')'])).ok();
    if let Some((path, line)) = plain.filter(|(path, _)| path.real().is_file()) {
        return Some(around_line(call, &path, line));
    }
    let frame = place_in(written)?;
    Some(file_for(call, &frame, remarks).and_then(|path| around_line(call, &path, frame.line)))
}

fn place_in(frame: &str) -> Option<Frame> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        let quoted = r#""(?<quoted>[^"]+)", line |\((?<bracketed>(?:/|file:///|[A-Za-z]:\\)[^:?]+):"#;
        let package = r"(?:(?<package>[a-z0-9_.]+)\.[A-Z][^\s.(]*\.[^\s.(]+\()?";
        let bare =
            r"(?<bare>(?:[^\s()]|\([a-zA-Z_.-]+\)/)+?\.[a-zA-Z]+1?)(?:\?[^\s:]*)?(?:(?:: ?| on |,? )line |:\[?|\(|#L)";
        Regex::new(&format!("(?:{quoted}|{package}{bare})(?<line>[1-9][0-9]*)")).expect("a valid pattern")
    });
    let path_in = |found: &Captures| {
        ["quoted", "bracketed", "bare"].iter().find_map(|name| found.name(name)).map(|it| it.range())
    };
    let is_source = |path: &Range<usize>| Language::for_path(frame[path.clone()].as_ref()).is_some();
    let (path, found) =
        PLACE.captures_iter(frame).find_map(|it| Some((&frame[path_in(&it).filter(is_source)?], it)))?;
    let path = match path.strip_prefix("file://") {
        // On Windows the drive follows a slash.
        Some(url) => {
            percent_encoding::percent_decode_str(&url[usize::from(url.get(2..3) == Some(":"))..]).decode_utf8_lossy()
        }
        // Dart's `package:shop/cart.dart` is `lib/cart.dart` of that package.
        None => path.strip_prefix("package:").map_or(path.into(), |it| it.replacen('/', "/lib/", 1).into()),
    };
    let package = found.name("package").map(|it| it.as_str().to_owned());
    let folders = package.as_ref().map(|it| format!("{}/", it.replace('.', "/"))).unwrap_or_default();
    Some(Frame { path: format!("{folders}{path}"), line: found["line"].parse().ok()?, package })
}

fn declares_package(file: &Path, package: &str) -> bool {
    let is_its = |line: &str| line.trim().trim_end_matches(';').strip_prefix("package ") == Some(package);
    read_found(file).is_some_and(|text| text.lines().any(is_its))
}

/// A trace from another machine or a container has other folders above the project's.
fn file_for(call: &Call, frame: &Frame, remarks: &mut Vec<String>) -> Result<Resolved> {
    let written = &frame.path;
    let own = call.resolve(written);
    if own.as_ref().is_ok_and(|path| path.real().is_file()) {
        return own;
    }
    let wanted = written.replace('\\', "/");
    let name = wanted.rsplit('/').next().unwrap_or(&wanted);
    let namesakes = call.search(&[], None)?.files_named(name);
    let shared = |path: &Path| {
        let (count, all) =
            (shared_ending(&wanted, &with_slashes(call.resolver().show(path).as_ref())), wanted.split('/').count());
        // The whole package must fit. Kotlin's folders need not be named for it.
        if let Some(package) = &frame.package {
            return usize::from(count == all) + usize::from(declares_package(path, package));
        }

        let above = format!("{}/", wanted.rsplitn(count + 1, '/').nth(count).unwrap_or(""));
        // A library's file is not the workspace's namesake.
        if holds_libraries(&above) { 0 } else { count }
    };
    let most = namesakes.iter().map(|path| shared(path)).max().filter(|most| *most > 0);
    match &namesakes.into_iter().filter(|path| Some(shared(path)) == most).collect::<Vec<_>>()[..] {
        [] => own,
        [only] => {
            let path = call.resolve(&only.display().to_string())?;
            remarks.push(format!(
                "{written} is not here, and was taken for {path}. Check the function's name against the frame's."
            ));
            Ok(path)
        }
        all => {
            fail!(Ambiguous, "{written} may be any of: {}", listed(all.iter().map(|it| call.resolver().show(it)), 8))
        }
    }
}

fn around_line(call: &Call, path: &Resolved, line: usize) -> Result<Definitions> {
    let source = call.source(path, NoGrammar::MatchBraces)?;
    let (lines, symbols) = (Lines::new(&source.text), &source.outline.symbols);
    let holds_line =
        |symbol: &Symbol| matches!(lines.numbers_of(&symbol.full()), (first, last) if (first..=last).contains(&line));
    let is_its_own = |symbol: &Symbol| symbol.kind.is_callable() || !source.outline.is_local(symbol);
    let Some(index) = symbols.iter().rposition(|symbol| holds_line(symbol) && is_its_own(symbol)) else {
        fail!(
            SymbolNotFound,
            "No definition holds line {line} of {path}, which has {}. Use read_file.",
            counted(lines.count(), "line")
        );
    };
    Ok(Definitions { best: vec![Definition::exact(source, index)], total: 1 })
}

#[test]
fn each_language_s_frame_gives_its_place() {
    for (frame, path) in [
        (r#"  File "/srv/my app/a.py", line 12, in run"#, "/srv/my app/a.py"),
        ("at Cart.add (file:///srv/my%20app/a.mjs:12:5)", "/srv/my app/a.mjs"),
        ("at file:///C:/srv/a.js:12:5", "C:/srv/a.js"),
        ("at Page (/srv/app/(shop)/page.tsx:12:5)", "/srv/app/(shop)/page.tsx"),
        ("at org.shop.Cart$Item.lambda$add$0(Cart.java:12)", "org/shop/Cart.java"),
        ("at app//org.shop.Cart.<init>(Cart.kt:12)", "org/shop/Cart.kt"),
        (r"at Shop.Cart.Add(Int32 a) in C:\srv\Cart.cs:line 12", r"C:\srv\Cart.cs"),
        ("#3 /srv/Cart.php(12): Cart->add()", "/srv/Cart.php"),
        ("from lib/cart.rb:12:in `block in add'", "lib/cart.rb"),
        ("\texample.test/shop@v1.2.0/cart.go:12 +0x1d", "example.test/shop@v1.2.0/cart.go"),
        ("Fatal error: Uncaught in /srv/Cart.php on line 12", "/srv/Cart.php"),
        ("at add (/srv/my app/a.js:12:5)", "/srv/my app/a.js"),
        ("at ./src/cart.rs:12:9", "./src/cart.rs"),
        ("at add (file:///srv/a%20(1).js:12:5)", "/srv/a (1).js"),
        (r"At C:\srv\run.ps1:12 char:3", r"C:\srv\run.ps1"),
        (r"at Add-Item, C:\srv\run.ps1: line 12", r"C:\srv\run.ps1"),
        ("[ERROR] /srv/Cart.java:[12,9] cannot find symbol", "/srv/Cart.java"),
        ("Assertion failed: (a), function add, file cart.c, line 12.", "cart.c"),
        ("./run.sh: line 12: add: command not found", "./run.sh"),
        (r#"  on main.tf line 12, in resource "a" "b":"#, "main.tf"),
        ("#0      add (package:shop/src/cart.dart:12:3)", "shop/lib/src/cart.dart"),
    ] {
        assert_eq!(place_in(frame).map(|it| (it.path, it.line)), Some((path.to_owned(), 12)), "{frame}");
    }
    assert!(["Cart.add", "Cart.add(1)", "a:12"].into_iter().all(|name| place_in(name).is_none()));
}
