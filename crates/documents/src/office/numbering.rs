//! The numbers of Word's lists and headings. A document stores only the rules, and its reader does the counting.

use std::collections::{HashMap, HashSet};

use roxmltree::{Document, Node};

use crate::xml::{attribute, child, name, switch, value};

const LEVELS: usize = 9;

#[derive(Default)]
pub struct Numbering<'a, 'xml> {
    /// By a list's id: its own element, and the definition that it shares with others.
    lists: HashMap<&'a str, (Node<'a, 'xml>, Node<'a, 'xml>)>,
    /// By a definition's id, since the lists that share one go on with one count.
    counts: HashMap<&'a str, [Option<usize>; LEVELS]>,
    begun: HashSet<(&'a str, usize)>,
}

/// The first signs of the ways to count that have one for each number, by the start of their names.
const SIGNS: [(&str, &str); 7] = [
    ("russian", "абвгдежзиклмнопрстуфхцчшщыэюя"),
    ("hebrew", "אבגדהוזחטי"),
    ("arabicAlpha", "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
    ("chineseCounting", "一二三四五六七八九十"),
    ("japaneseCounting", "一二三四五六七八九十"),
    ("ideographTraditional", "甲乙丙丁戊己庚辛壬癸"),
    ("decimalEnclosedCircle", "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
];

/// A whole number in one of the ways that lists count.
pub fn spelled(number: usize, format: &str) -> String {
    const NUMERALS: [(usize, &str); 13] = [
        (1000, "M"),
        (900, "CM"),
        (500, "D"),
        (400, "CD"),
        (100, "C"),
        (90, "XC"),
        (50, "L"),
        (40, "XL"),
        (10, "X"),
        (9, "IX"),
        (5, "V"),
        (4, "IV"),
        (1, "I"),
    ];
    let capitals = match (format, number) {
        ("lowerRoman" | "upperRoman", 1..4000) => {
            let take = |left: &mut usize, (worth, sign): (usize, &str)| {
                Some(sign.repeat(std::mem::replace(left, *left % worth) / worth))
            };
            NUMERALS.into_iter().scan(number, take).collect()
        }
        // After Z come AA, BB and so on.
        ("lowerLetter" | "upperLetter", 1..780) => {
            char::from(b'A' + ((number - 1) % 26) as u8).to_string().repeat(number.div_ceil(26))
        }
        ("ordinal", _) => {
            let ending = ["th", "st", "nd", "rd"].get(number % 10).filter(|_| number % 100 / 10 != 1).unwrap_or(&"th");
            format!("{number}{ending}")
        }
        _ if let Some(signs) = SIGNS.iter().find(|(start, _)| format.starts_with(start))
            && let Some(sign) = number.checked_sub(1).and_then(|index| signs.1.chars().nth(index)) =>
        {
            if format.ends_with("Upper") { sign.to_uppercase().collect() } else { sign.to_string() }
        }
        ("none", _) => String::new(),
        ("decimalZero", _) => format!("{number:02}"),
        _ if format.is_empty() || format.starts_with("decimal") => number.to_string(),
        _ => format!("{number}[shown as {format}]"),
    };
    if format.starts_with("lower") { capitals.to_lowercase() } else { capitals }
}

impl<'a, 'xml> Numbering<'a, 'xml> {
    pub fn new(rules: &'a Document<'xml>) -> Self {
        let all = |wanted| rules.root_element().children().filter(move |it| name(*it) == wanted);
        // A definition may only name a list style, which another defines.
        let defining = |it: Node<'a, 'xml>| {
            value(it, "numStyleLink")
                .and_then(|style| all("abstractNum").find(|other| value(*other, "styleLink") == Some(style)))
                .unwrap_or(it)
        };
        let shared: HashMap<_, _> =
            all("abstractNum").filter_map(|it| Some((attribute(it, "abstractNumId")?, defining(it)))).collect();
        let list = |it| Some((attribute(it, "numId")?, (it, *shared.get(value(it, "abstractNumId")?)?)));
        Self { lists: all("num").filter_map(list).collect(), counts: HashMap::new(), begun: HashSet::new() }
    }

    /// The level of a list that a paragraph style stands for.
    pub fn level_of_style(&self, list: &str, style: &str) -> Option<usize> {
        let level = self.lists.get(list)?.1.children().find(|it| value(*it, "pStyle") == Some(style))?;
        attribute(level, "ilvl")?.parse().ok()
    }

    /// Counts one more paragraph of a list. `None` for a bullet.
    pub fn next(&mut self, list: &str, level: usize) -> Option<String> {
        let (&id, &(own, shared)) = self.lists.get_key_value(list).filter(|_| level < LEVELS)?;
        let at = |node: Node<'a, 'xml>, level: usize| {
            node.children().find(|it| attribute(*it, "ilvl") == Some(&level.to_string()))
        };
        let rule = |level| at(own, level).and_then(|it| child(it, "lvl")).or_else(|| at(shared, level));
        let setting = |level, name| value(rule(level)?, name);
        let start = |level| setting(level, "start").and_then(|it| it.parse().ok()).unwrap_or(0);
        let restart = at(own, level)
            .filter(|_| self.begun.insert((id, level)))
            .and_then(|it| value(it, "startOverride")?.parse().ok());
        let counts = self.counts.entry(attribute(shared, "abstractNumId")?).or_default();
        counts[level] = restart.or(counts[level].map(|it| it.saturating_add(1))).or(Some(start(level)));
        counts[level + 1..].fill(None);
        for (outer, count) in counts[..level].iter_mut().enumerate() {
            count.get_or_insert(start(outer));
        }
        let is_all_decimal = rule(level).and_then(|it| switch(it, "isLgl")) == Some(true);
        let pattern = setting(level, "lvlText").filter(|_| setting(level, "numFmt") != Some("bullet"))?;
        Some((0..=level).fold(pattern.to_owned(), |label, outer| {
            let format = setting(outer, "numFmt").filter(|_| !is_all_decimal).unwrap_or("");
            let number = spelled(counts[outer].unwrap_or(0), format);
            label.replace(&format!("%{}", outer + 1), &number)
        }))
    }
}
