//! Encodings by name: as a caller gives one, and as a file declares its own.

use std::path::Path;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;

/// As far as a browser looks for a `<meta>`.
const DECLARATION_BYTES: usize = 1024;

/// Python's and Ruby's names that the web lacks, without their dashes and underscores. Each has the web's name beside it.
const OTHER_NAMES: [(&str, &str); 21] = [
    ("latin latin1 l1 8859 cp819 ibm819 isoir100 csisolatin1 iso885911987", "iso-8859-1"),
    ("646 us usascii ascii cp367 ibm367 csascii iso646us isoir6 ansix3.41968 ansix3.41986", "us-ascii"),
    ("u8 utf utf8sig cp65001 utf8ucs2 utf8ucs4 binary ascii8bit", "utf-8"),
    ("932 cp932 ms932 mskanji sjis shiftjis windows31j", "shift_jis"),
    ("eucjp ujis", "euc-jp"),
    ("936 cp936 ms936", "gbk"),
    ("euccn eucgb2312cn gb231280 gb23121980", "gb2312"),
    ("gb180302000", "gb18030"),
    ("949 cp949 ms949 uhc euckr ksc5601 ksc56011987 ksx1001", "euc-kr"),
    ("950 cp950 ms950 big5tw big5hkscs hkscs", "big5"),
    ("cp874 thai tis620 tis6200", "iso-8859-11"),
    ("latin7 l7", "iso-8859-13"),
    ("latin8 l8 isoceltic", "iso-8859-14"),
    ("latin9 latin0", "iso-8859-15"),
    ("latin10 l10", "iso-8859-16"),
    ("koi8r", "koi8-r"),
    ("koi8u", "koi8-u"),
    ("macroman", "macintosh"),
    ("maccyrillic", "x-mac-cyrillic"),
    ("utf16 utf16le", "utf-16le"),
    ("utf16be", "utf-16be"),
];

/// The name that the web gives an encoding, where `label` is another spelling of one.
fn web_label(label: &str) -> String {
    let label = label.trim().to_ascii_lowercase();
    // Emacs adds the line ending.
    let label = ["-unix", "-dos", "-mac"].iter().find_map(|ending| label.strip_suffix(ending)).unwrap_or(&label);
    let label = label.strip_prefix("iso-").filter(|rest| rest.starts_with("latin")).unwrap_or(label);
    let bare = label.replace(['-', '_', ' '], "");
    if let Some((_, name)) = OTHER_NAMES.iter().find(|(names, _)| names.split(' ').any(|name| name == bare)) {
        return (*name).to_owned();
    }
    let spellings = [label.to_owned(), label.replace('_', "-"), format!("cp{bare}"), bare];
    spellings.iter().find(|it| Encoding::for_label(it.as_bytes()).is_some()).unwrap_or(&spellings[0]).clone()
}

pub fn by_label(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(web_label(label).as_bytes())
}

/// Whether it is Python or Ruby, which take a mere comment as a declaration.
pub fn obeys_comments(path: &Path, text: &str) -> bool {
    let by_name =
        path.extension().is_some_and(|ending| ["py", "pyi", "pyw", "pyx", "rb", "rake"].iter().any(|it| ending == *it));
    let interpreter = text.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or("");
    by_name || interpreter.contains("python") || interpreter.contains("ruby")
}

/// What a file says of its own encoding.
pub struct Declaration {
    pub label: String,
    /// Browsers read `iso-8859-1` and `ascii` as Windows' larger set. Compilers and XML parsers do not.
    is_for_browsers: bool,
}

impl Declaration {
    /// Emacs' `coding:` line, an XML declaration, or the charset of CSS or HTML. With `obeys_comments`, also any comment
    /// in the first two lines that says `coding:`.
    pub fn of(bytes: &[u8], obeys_comments: bool) -> Option<Self> {
        static FORMS: LazyLock<Regex> = LazyLock::new(|| {
            let forms = [
                r#"@charset "([-\w.]+)""#,
                r#"(?is:\s*(?:<!--.*?-->\s*|<(?:[^!]|![^-])[^<]*)*?<meta\s[^>]*?charset\s*=\s*["']?([-\w.]+))"#,
                r#"<\?xml\s[^>]*?encoding\s*=\s*["']([-\w.]+)"#,
                r"(?:[^\n]*\n)??[^\n]*-\*-[^\n]*?\bcoding:[ \t]*([-\w.]+)",
                r"(?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)",
            ];
            Regex::new(&format!(r"(?-u)\A(?:{})", forms.join("|"))).expect("a valid pattern")
        });
        let found = FORMS.captures(&bytes[..bytes.len().min(DECLARATION_BYTES)])?;
        let (form, label) = found.iter().skip(1).enumerate().find_map(|(form, label)| Some((form, label?)))?;
        let label = String::from_utf8_lossy(label.as_bytes()).into();
        (form < 4 || obeys_comments).then_some(Self { label, is_for_browsers: form < 2 })
    }

    /// For a file that is not UTF-8, in which any mention of an encoding near the top says more than a guess.
    pub fn of_legacy_file(bytes: &[u8]) -> Option<Self> {
        static MENTION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?i-u)(?:coding[:=]\s*|@charset\s+|charset=)["']?([-\w]+)"#).expect("a valid pattern")
        });
        let mentioned = || {
            let label = String::from_utf8_lossy(&MENTION.captures(&bytes[..bytes.len().min(256)])?[1]).into_owned();
            by_label(&label).map(|_| Self { label, is_for_browsers: true })
        };
        let is_an_encoding = |it: &Self| it.charset().is_some() || it.label.contains(|it: char| it.is_ascii_digit());
        Self::of(bytes, true)
            .filter(is_an_encoding)
            .or_else(mentioned)
            .filter(|declaration| declaration.charset() != Some(UTF_8))
    }

    /// `None` for one that we cannot write. A declaration that could be read as ASCII is never UTF-16.
    pub fn charset(&self) -> Option<&'static Encoding> {
        let charset = by_label(&self.label)?;
        if charset.output_encoding() == UTF_8 { Some(UTF_8) } else { charset.is_ascii_compatible().then_some(charset) }
    }

    /// Whether the declared encoding has a letter, where the web's encoding of that name has more.
    pub fn admits(&self, letter: char) -> bool {
        let Some(charset) = self.charset() else { return letter.is_ascii() };
        let label = web_label(&self.label);
        let is_windows = ["windows", "cp", "x-cp", "dos"].iter().any(|start| label.starts_with(start));
        let text = letter.to_string();
        match (charset.name(), &*charset.encode(&text).0) {
            _ if self.is_for_browsers || letter.is_ascii() => true,
            _ if label == "us-ascii" => false,
            (name, [0x80..=0x9f]) if name.starts_with("windows-") => is_windows,
            ("GBK", bytes) if label != "gbk" => matches!(bytes, [0xa1..=0xf7, 0xa1..=0xfe]),
            ("GBK", bytes) => bytes.len() == 2,
            // The rest of Big5 differs from maker to maker.
            ("Big5", bytes) => {
                matches!(bytes, [0xa1..=0xa2 | 0xa4..=0xc5 | 0xc9..=0xf9, _] | [0xa3, ..=0xbf] | [0xc6, ..=0x7e])
            }
            _ => true,
        }
    }
}
