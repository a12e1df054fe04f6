//! Hides secret values, and keeps the keys and lines around them.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

pub const HIDDEN: &str = "(hidden)";

const CREDENTIAL_NAMES: &str = ".env .envrc .flaskenv .dev.vars .netrc _netrc .npmrc .yarnrc.yml .pypirc .git-credentials \
    .pgpass pgpass.conf .my.cnf .htpasswd .dockercfg .s3cfg .boto .vault-token .secrets .terraformrc kubeconfig credentials \
    auth.json local.settings.json id_rsa id_dsa id_ecdsa id_ed25519 application_default_credentials.json";
const CREDENTIAL_ENDINGS: [&str; 8] = [".env", ".pem", ".key", ".p8", ".ppk", ".tfstate", ".tfstate.backup", ".tfvars"];
/// Of a data file.
const CREDENTIAL_STARTS: [&str; 8] = [
    "credentials.",
    ".credentials.",
    "secrets.",
    "secret.",
    ".secrets.",
    "client_secret",
    "service-account",
    "serviceaccountkey",
];
const DATA_ENDINGS: [&str; 7] = [".json", ".yaml", ".yml", ".toml", ".ini", ".properties", ".txt"];
const CREDENTIAL_PATHS: [&str; 4] = [".docker/config.json", ".kube/config", "gh/hosts.yml", ".aws/config"];
/// Such a file is there to be read, and has made-up values.
const SAMPLE_WORDS: [&str; 6] = ["example", "sample", "template", "dist", "defaults", "schema"];
const CODE_ENDINGS: [&str; 6] = [".js", ".ts", ".mjs", ".cjs", ".py", ".md"];

/// A name whose value is a secret, such as `DB_PASSWORD` or `--api-key`, and not `max_tokens` or `password_file`.
const SECRET_NAME: &str = concat!(
    r"[\w.-]*?(?:pass(?:word|wd|phrase)|secret|token|credentials?|cookie|[_-](?:pass|pwd|auth)|requirepass|(?-i:_KEY)|",
    r"(?:api|access|private|secret|auth|license|model|search|signing|encryption|master|account)[_-]?key)",
    r"(?:[_-](?:base|string|value))?"
);

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// A `.env`, a key, or another file that is known to hold credentials, by its name.
pub fn is_credential_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_one = CREDENTIAL_NAMES.split(' ').any(|known| known == name)
        || ends_with(&CREDENTIAL_ENDINGS)
        || [".env.", ".env-", ".env_", ".dev.vars."].iter().any(|start| name.starts_with(start))
            && !ends_with(&CODE_ENDINGS)
        || CREDENTIAL_STARTS.iter().any(|start| name.starts_with(start)) && ends_with(&DATA_ENDINGS)
        || CREDENTIAL_PATHS.iter().any(|known| path.ends_with(known));
    is_one && !name.split(['.', '-', '_']).any(|word| SAMPLE_WORDS.contains(&word))
}

/// The text of a file as it may be shown to a call that did not name it.
pub fn mask_if_credentials<'a>(path: &Path, text: &'a str) -> Cow<'a, str> {
    if is_credential_file(path) { mask_file(text).into() } else { text.into() }
}

/// A credential file with every value hidden, line for line. A line that is not understood is hidden whole.
pub fn mask_file(text: &str) -> String {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        let key = r#""[^"]*"|'[^']*'|//[^=\s]+|[@\w][\w.:/@-]*?"#;
        pattern(&format!(
            r"^[\s{{\[,#;-]*(?:export\s+|set\s+)?({key})\s*[=:]\s*|^\s*(machine|login|password|account)\s+"
        ))
    });
    static PLAIN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^[\s{}\[\],-]*$|^\s*\[+[\w .:/-]+\]+\s*$|^-----[A-Z0-9 ]+-----$"));
    let terminator = char::from(super::lines::terminator(text.as_bytes()));
    // What ends the value that the last line left open.
    let (mut masked, mut closer) = (String::new(), None::<&str>);
    // The indentation of the key whose YAML block is open.
    let mut block = None::<usize>;
    for whole in text.split_inclusive(terminator) {
        let line = super::lines::without_ending(whole, terminator);
        let indent = super::lines::indentation(line);
        let key = KEY.captures(line).filter(|key| !is_encoded(key.get(1).map_or("", |it| it.as_str()), line));
        match (closer, key) {
            _ if PLAIN.is_match(line) => masked += line,
            _ if block.is_some_and(|outer| indent.len() > outer) => masked.extend([indent, HIDDEN]),
            (None, Some(key)) => {
                let (head, value) = line.split_at(key[0].len());
                let quote = ["\"", "'", "`"].into_iter().find(|quote| value.starts_with(quote));
                closer = quote.filter(|quote| !value[1..].replace("\\\"", "").contains(quote));
                closer = closer.or(value.strip_prefix("<<").map(|mark| mark.trim_start_matches('-').trim()));
                block = value.starts_with(['|', '>']).then_some(indent.len());
                let (quote, comma) = (quote.unwrap_or(""), if value.trim_end().ends_with(',') { "," } else { "" });
                let is_empty = value.trim().chars().all(|it| "{}[],\"'|>-".contains(it)) && closer.is_none();
                masked += &if is_empty { line.to_owned() } else { format!("{head}{quote}{HIDDEN}{quote}{comma}") };
            }
            (None, None) if line.trim_start().starts_with(['#', ';']) => masked += &mask_comment(line),
            _ => {
                masked.extend([indent, HIDDEN]);
                closer = closer.filter(|closer| !line.contains(closer));
            }
        }
        if line.contains("-----BEGIN") && !line.contains("-----END") {
            closer = closer.or(Some("-----END"));
        } else if line.starts_with("-----END") {
            closer = closer.filter(|closer| !line.contains(closer));
        }
        masked += &whole[line.len()..];
    }
    masked
}

/// A comment in a credential file often holds an old value, so only its plain words stay.
fn mask_comment(line: &str) -> String {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"([=:]\s*)\S.*|[\w+/-]*\d\S*|\w{16,}"));
    VALUE.replace_all(line, format!("${{1}}{HIDDEN}")).into_owned()
}

/// A message that quotes lines of a credential file, without their values. A line may be quoted in part, or escaped.
pub fn mask_quotations(message: &str, file: &str) -> String {
    /// A shorter part of a value is as likely to be a word of the message.
    const RUN: usize = 8;
    let masked = mask_file(file);
    let mut secrets: Vec<_> = file.lines().map(str::trim).zip(masked.lines().map(str::trim)).collect();
    secrets.retain(|(line, hidden)| line != hidden);
    secrets.sort_by_key(|(line, _)| std::cmp::Reverse(line.len()));
    let message = secrets.iter().fold(message.to_owned(), |message, (line, hidden)| {
        let is_ordinary = line.len() < RUN && *hidden == HIDDEN;
        if is_ordinary { message } else { message.replace(line, hidden) }
    });
    let values =
        secrets.iter().map(|(line, hidden)| &line.as_bytes()[hidden.find(HIDDEN).unwrap_or(0).min(line.len())..]);
    let runs: std::collections::HashSet<_> = values.flat_map(|value| value.windows(RUN)).collect();
    let hide = |word: &str| {
        let start = word.as_bytes().windows(RUN).position(|run| runs.contains(run));
        let ending = &word[word.trim_end().len()..];
        start.map_or(word.to_owned(), |at| format!("{}{HIDDEN}{ending}", &word[..word.floor_char_boundary(at)]))
    };
    message.split_inclusive('\n').map(hide).collect()
}

/// Base64 ends with `=`, and so passes for a key with no value.
fn is_encoded(key: &str, line: &str) -> bool {
    let is_mixed =
        key.contains(|it: char| it.is_ascii_lowercase()) && key.contains(|it: char| !it.is_ascii_lowercase());
    line.trim_end().ends_with('=') && line.trim().trim_end_matches('=') == key && is_mixed && !key.contains(['_', '.'])
}

/// Any text, such as a command or its output, without what is named as a secret or has the shape of one.
pub fn mask_text(text: &str) -> String {
    // The first group of each is kept. Tokens are ASCII, and a counted run of Unicode's `\w` compiles to megabytes.
    static SECRETS: LazyLock<[Regex; 8]> = LazyLock::new(|| {
        let value = r#"(?:\\"[^"]*\\"|"[^"\n]*"|'[^'\n]*'|[^\s"'=>:\\][^\s"'&;\\]*)"#;
        [
            r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----)(?s:.*?)(?:-----END [A-Z0-9 ]+-----|\z)".to_owned(),
            r"(\b[a-z][\w+.-]*://[^\s/:@]*:)[^\s/]+(@)".to_owned(),
            r"(?-u)(\bhttps?://)[\w-]{12,}(@)".to_owned(),
            r"(?i)(\b(?:authorization\W{1,5}(?:bearer|basic|token)|bearer)\s+)(?-u:[\w.~+/=-]{8,})".to_owned(),
            format!(r#"(?i)((?:^|[^\w-]|\\n){SECRET_NAME}(?:\\?["'])? ?[=:] ?){value}"#),
            format!(r#"(?i)((?:^|\s)--?{SECRET_NAME}\s+)(?:"[^"\n]*"|'[^'\n]*'|[^\s"'-][^\s"']*)"#),
            r#"(\b(?:mysql|mariadb)\w*\s(?:[^\n]*?\s)?-p|\bsshpass\s+-p\s*|\bredis-cli\s(?:[^\n]*?\s)?-a\s+|\s(?:-u|--user)[ =]['"]?[\w.@-]+:)[^\s"']+"#
                .to_owned(),
            r"(?-u)()\b(?:(?:sk|rk)[-_][\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[a-z]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35}|(?:npm|hf)_[A-Za-z0-9]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
                .to_owned(),
        ]
        .map(|source| pattern(&source))
    });
    let hide = |found: &Captures| match found[1].contains("--no-") {
        true => found[0].to_owned(),
        false => format!("{}{HIDDEN}{}", &found[1], found.get(2).map_or("", |it| it.as_str())),
    };
    SECRETS.iter().fold(text.to_owned(), |text, secret| secret.replace_all(&text, hide).into_owned())
}

/// A process's command line. An argument is one value, whatever spaces it has.
pub fn mask_arguments(words: &[String]) -> String {
    static OPTION: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)^{SECRET_NAME}(=|$)")));
    let mask = |(index, word): (usize, &String)| {
        let follows_option = index > 0
            && words[index - 1].starts_with('-')
            && !words[index - 1].starts_with("--no-")
            && !word.starts_with('-');
        match OPTION.find(word).filter(|name| name.as_str().ends_with('=')) {
            Some(name) => format!("{}{HIDDEN}", name.as_str()),
            None if follows_option && !words[index - 1].contains('=') && OPTION.is_match(&words[index - 1]) => {
                HIDDEN.into()
            }
            None => word.clone(),
        }
    };
    mask_text(&words.iter().enumerate().map(mask).collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_file_keeps_its_keys_and_lines_and_no_value() {
        let forms = [
            "KEY=@",
            "export KEY='@ @'",
            "KEY=\"@\n@=\n@\"",
            "  \"KEY\": \"@\",",
            "KEY: |\n  @\n  @: @",
            "KEY = <<-END\n@=@\nEND",
            "KEY=\n# old one: @\n# @",
            "- KEY: @",
            "# KEY=@",
            "machine @ login @ password @\nKEY=",
            "//registry.test/:KEY=@",
            "KEY=\nhttps://me:@@host",
            "KEY=\n-----BEGIN PRIVATE KEY-----\n@\n@=\n-----END PRIVATE KEY-----",
            "KEY=\n@",
        ];
        let mut random = fastrand::Rng::with_seed(23);
        for _ in 0..300 {
            let parts: Vec<_> = (0..random.usize(1..6)).map(|_| forms[random.usize(..forms.len())]).collect();
            let text = parts.join("\n").replace('@', "Zq9x").replace('\n', ["\n", "\r\n"][random.usize(..2)]);
            let masked = mask_file(&text);
            assert!(!masked.contains("Zq9x"), "{masked}");
            assert_eq!(masked.lines().count(), text.lines().count());
            // An indented line after `KEY: |` is part of that value, and is hidden with it.
            let keys = |text: &str| text.lines().filter(|line| !line.starts_with(' ') && line.contains("KEY")).count();
            assert_eq!(keys(&masked), keys(&text), "{masked}");
        }
    }

    #[test]
    fn text_loses_its_secrets_and_nothing_else() {
        for secret in [
            "API_TOKEN=Zq9x SECRET_KEY_BASE=Zq9x STRIPE_KEY=Zq9x false",
            "git clone https://Zq9xZq9xZq9x@host/r.git",
            r#"{"command":"PGPASSWORD=Zq9x psql"}"#,
            r#"{"password": "Zq9x Zq9x"}"#,
            r#""A=1\nDB_PASSWORD=Zq9x\n""#,
            "serve --api-key Zq9x",
            "postgres://app:Zq9x@db/shop",
            "curl -H 'Authorization: Bearer Zq9xZq9xZq9x' -u me:Zq9x",
            "mysql -u root -pZq9x shop",
            "https://host/path?access_token=Zq9x&page=2",
            "ghp_Zq9xZq9xZq9xZq9xZq9xZq9xZq9xZq9xZq9x",
        ] {
            assert!(!mask_text(secret).contains("Zq9x"), "{}", mask_text(secret));
        }
        for plain in [
            "max_tokens=100 --password-file a.txt",
            "http://localhost:3000/a@b",
            "token == other",
            "ssh -p 22",
            "PWD=/a b --sort-key name --no-password shop",
        ] {
            assert_eq!(mask_text(plain), plain);
        }
        let words = ["db", "--password", "a b", "--token=c d", "--port", "5"].map(str::to_owned);
        assert_eq!(mask_arguments(&words), "db --password (hidden) --token=(hidden) --port 5");
    }

    #[test]
    fn credential_files_are_told_from_code_and_samples() {
        for name in [".env", "a/.env.local", "prod.env", ".aws/credentials", "secrets.yaml", "x/.kube/config", "A.PEM"]
        {
            assert!(is_credential_file(Path::new(name)), "{name}");
        }
        for name in [".env.example", "secrets.py", "credentials.go", "env.ts", ".env.js", "config", "id_rsa.pub"] {
            assert!(!is_credential_file(Path::new(name)), "{name}");
        }
    }
}
