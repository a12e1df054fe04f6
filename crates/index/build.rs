use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

fn add(path: &Path, hasher: &mut DefaultHasher) {
    let mut inside: Vec<_> = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    inside.sort();
    inside.iter().for_each(|path| add(path, hasher));
    std::fs::read(path).unwrap_or_default().hash(hasher);
}

fn main() {
    // What the cache holds is believed only by a build whose parsers and index are the same.
    let mut hasher = DefaultHasher::new();
    let crates = ["../base", "../documents", "../syntax", "../edit/src/notebook", "../store/src/fs", "src"];
    for source in crates.into_iter().chain(["../../Cargo.lock"]) {
        println!("cargo::rerun-if-changed={source}");
        add(Path::new(source), &mut hasher);
    }
    println!("cargo::rustc-env=CACHE_VERSION={:016x}", hasher.finish());
}
