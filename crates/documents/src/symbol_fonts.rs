//! Fonts that draw other characters than their codes stand for: an `m` in Symbol is a `μ`.

use std::borrow::Cow;
use std::char::REPLACEMENT_CHARACTER;

/// Office keeps the codes of such fonts here, in Unicode's private area.
const PRIVATE_CODES: std::ops::RangeInclusive<char> = '\u{f020}'..='\u{f0ff}';

/// Symbol's characters from 0x20 on, and from 0xA0 on.
const SYMBOL_LOW: &str =
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼\u{fffd}";
const SYMBOL_HIGH: &str =
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\u{fffd}⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭\u{fffd}";

#[rustfmt::skip]
const WINGDINGS: &[(u8, &str)] = &[
    (0x21, "✏✂✁"), (0x28, "☎✆✉"), (0x36, "⌛⌨"), (0x3e, "✇✍"), (0x41, "✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐"), (0x51, "✈☼💧❄"),
    (0x6c, "●❍■□◻❑❒⬧⧫◆❖⬥⌧"), (0x7a, "⌘❀✿❝❞"), (0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
    (0x9e, "·•▪○⭘⭘◉◎❍▪☐"), (0xaa, "✦★✶✴✹✵"), (0xd5, "⌫⌦⮘➢"), (0xdf, "←→↑↓↖↗↙↘⬅➔⬆⬇"), (0xef, "⇦⇨⇧⇩⬄⇳"),
    (0xfb, "✗✓☒☑"),
];
const WINGDINGS_2: &[(u8, &str)] = &[(0x2a, "☐"), (0x4f, "✗✓☒☑☒☒"), (0x97, "•●○"), (0xa2, "■☐")];
const WEBDINGS: &[(u8, &str)] = &[(0x61, "✓"), (0x63, "☐"), (0x67, "■"), (0x6e, "●"), (0x72, "✗")];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolFont {
    Symbol,
    Wingdings,
    Wingdings2,
    Webdings,
    /// Its pictures have no table here.
    Other,
}

impl SymbolFont {
    /// By its name in Office or in a PDF.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.split([',', '-']).next()?.replace(' ', "").to_ascii_lowercase();
        Some(match &*name {
            "symbol" | "symbolmt" => Self::Symbol,
            "wingdings" => Self::Wingdings,
            "wingdings2" => Self::Wingdings2,
            "webdings" => Self::Webdings,
            "wingdings3" | "marlett" | "zapfdingbats" | "monotypesorts" | "mtextra" => Self::Other,
            _ => return None,
        })
    }

    fn character(self, code: u8) -> Option<char> {
        let runs = match self {
            _ if code == b' ' => return Some(' '),
            Self::Symbol => &[(0x20, SYMBOL_LOW), (0xa0, SYMBOL_HIGH)],
            Self::Wingdings => WINGDINGS,
            Self::Wingdings2 => WINGDINGS_2,
            Self::Webdings => WEBDINGS,
            Self::Other => &[],
        };
        let (first, characters) = runs.iter().rfind(|(first, _)| *first <= code)?;
        characters.chars().nth(usize::from(code - first))
    }

    /// What `text` looks like in this font. A picture with no known character becomes U+FFFD.
    pub fn read(self, text: &str) -> String {
        let read = |written: char| match written {
            ' '..='\u{ff}' => self.character(written as u8).unwrap_or(REPLACEMENT_CHARACTER),
            _ if PRIVATE_CODES.contains(&written) => self.character(written as u8).unwrap_or(REPLACEMENT_CHARACTER),
            _ => written,
        };
        text.chars().map(read).collect()
    }
}

pub fn is_private_code(character: char) -> bool {
    PRIVATE_CODES.contains(&character)
}

/// `text` as `font` shows it.
pub fn shown_in(font: Option<SymbolFont>, text: &str) -> Cow<'_, str> {
    font.map_or(text.into(), |font| font.read(text).into())
}
