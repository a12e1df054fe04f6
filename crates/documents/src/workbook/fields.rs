//! Reads the CSV that a caller sends, and tells what each field is as a cell's value.

use std::collections::BTreeMap;

use jiff::civil::{DateTime, Time};
use ssfmt::date_serial::date_to_serial;
use ssfmt::{DateSystem, NumberFormat};

use super::address::{Area, Place};
use super::formula::to_stored;
use crate::output::Failure;

/// A spreadsheet rounds a longer number, such as that of a card, so that stays text.
const MAX_DIGITS: usize = 15;
/// From this many digits on, General would show a whole number with an exponent.
const SCIENTIFIC_DIGITS: usize = 12;
const MAX_CELL_CHARACTERS: usize = 32_767;

/// The number formats that every spreadsheet has.
const WHOLE: u32 = 1;
const TWO_DECIMALS: u32 = 2;
const PERCENT: u32 = 9;
const PERCENT_WITH_DECIMALS: u32 = 10;
const DATE: u32 = 14;
const DATE_AND_TIME: u32 = 22;

pub enum Value {
    Empty,
    /// With the format that it needs to look as it was sent, if the cell's own will not do.
    Number(String, Option<u32>),
    Boolean(bool),
    Text,
    Formula(String),
}

/// What parts the fields of a table that is not CSV: several lines have the same number of it, and the first has no comma.
fn other_separator(text: &str) -> Option<&'static str> {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let [first, _, ..] = lines[..] else { return None };
    let parts_all = |sign: char| {
        first.contains(sign) && lines.iter().all(|line| line.matches(sign).count() == first.matches(sign).count())
    };
    let found = [('\t', "tabs"), (';', "semicolons")].into_iter().find(|(sign, _)| parts_all(*sign));
    found.filter(|_| !first.contains([',', '"'])).map(|(_, name)| name)
}

/// Each field at its cell. One cell as `range` is where they start, and a larger range must fit them.
pub fn place(csv: &str, range: Option<Area>) -> Result<BTreeMap<Place, String>, Failure> {
    let csv = csv.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    if let Some(name) = other_separator(&csv) {
        return Err(Failure::Refused(format!(
            "its fields seem to be parted by {name}. Use commas, or put each line in double quotes to keep it as one cell"
        )));
    }
    let (first, mut fields, mut row) = (range.unwrap_or(Area::ALL).first, BTreeMap::new(), 0);
    for record in csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(csv.as_bytes()).into_records()
    {
        let record = record?;
        let written = &csv[record.position().map_or(0, |position| position.byte() as usize)..];
        // The library passes over empty lines, which are rows here.
        let blank = written.bytes().take_while(|it| *it == b'\n').count();
        for cells in std::iter::repeat_n(vec![""], blank).chain([record.iter().collect()]) {
            fields.extend(
                (first.column..)
                    .zip(cells)
                    .map(|(column, text)| (Place { row: first.row + row, column }, text.to_owned())),
            );
            row += 1;
        }
        if record.iter().next_back().is_some_and(|last| {
            written.ends_with(&format!("\"{last}")) && !last.is_empty() && written.matches('"').count() % 2 == 1
        }) {
            return Err(Failure::Refused(format!("a quote that opens in row {row} of the CSV is never closed")));
        }
    }
    let filled = fields.keys().fold(Area::of(first), |area, place| area.with(*place));
    match range {
        _ if !Area::ALL.holds(filled.last) => Err(Failure::Refused(format!("a sheet ends at {}", Area::ALL.last))),
        Some(range) if fields.is_empty() && u64::from(range.size().0) * u64::from(range.size().1) <= 1 << 21 => {
            Ok(range.places().map(|place| (place, String::new())).collect())
        }
        Some(range) if range.size() != (1, 1) && range != filled => Err(Failure::Refused(format!(
            "the CSV fills {filled}, and the range is {range}. Give only its first cell to write whatever the CSV has"
        ))),
        _ => Ok(fields),
    }
}

/// Whether it is a number as a program prints one. A code such as `00420`, `+49` or `12E3` is not.
fn is_number(text: &str) -> bool {
    let (whole, fraction) =
        text.strip_prefix('-').unwrap_or(text).split_once('.').unwrap_or((text.strip_prefix('-').unwrap_or(text), "0"));
    let are_digits =
        [whole, fraction].iter().all(|part| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit()));
    // A program prints a fraction with up to 17 digits.
    let most = if text.contains('.') { MAX_DIGITS + 2 } else { MAX_DIGITS };
    let significant = format!("{whole}{}", fraction.trim_end_matches('0')).trim_start_matches('0').len();
    are_digits && (whole == "0" || !whole.starts_with('0')) && whole.len() <= MAX_DIGITS && significant <= most
}

fn day_fraction(time: Time) -> f64 {
    time.duration_since(Time::midnight()).as_secs_f64() / 86_400.0
}

/// A date such as `2026-03-09`, with a time or not, and with no zone.
fn serial(text: &str, system: DateSystem) -> Option<f64> {
    let is_plain =
        matches!(text.len(), 10 | 16 | 19) && text.as_bytes()[4] == b'-' && !text.get(10..)?.contains(['+', '-', 'Z']);
    let moment = text.parse::<DateTime>().ok().filter(|it| is_plain && it.year() >= 1904)?;
    Some(
        date_to_serial(moment.year().into(), moment.month() as u32, moment.day() as u32, system)
            + day_fraction(moment.time()),
    )
}

impl Value {
    /// `format` is the cell's, or `None` for General.
    pub fn of(
        field: &str,
        format: Option<&NumberFormat>,
        system: DateSystem,
        has_formulas: bool,
    ) -> Result<Self, String> {
        let text = field.trim();
        let (is_date, is_percent) = format.map_or((false, false), |it| (it.is_date_format(), it.is_percentage()));
        let clock = || text.parse::<Time>().ok().filter(|_| is_date && text.contains(':') && text.len() <= 8);
        Ok(match text {
            "" => Self::Empty,
            _ if field.encode_utf16().count() > MAX_CELL_CHARACTERS => {
                return Err(format!("a cell holds at most {MAX_CELL_CHARACTERS} characters"));
            }
            _ if has_formulas && text.starts_with('=') => {
                Self::Formula(to_stored(&text[1..]).map_err(|why| format!("{text} is no formula: {why}"))?)
            }
            _ if format.is_some_and(NumberFormat::is_text_format) => Self::Text,
            "TRUE" | "FALSE" => Self::Boolean(text == "TRUE"),
            _ if is_number(text) => {
                let needed = match text.split_once('.') {
                    None if text.len() >= SCIENTIFIC_DIGITS => Some(WHOLE),
                    Some((_, fraction)) if fraction.len() == 2 && fraction.ends_with('0') => Some(TWO_DECIMALS),
                    _ => None,
                };
                Self::Number(text.to_owned(), needed.filter(|_| format.is_none()))
            }
            _ if let Some(share) = text.strip_suffix('%').filter(|it| is_number(it)) => {
                let value: f64 = format!("{share}e-2").parse().unwrap_or_default();
                Self::Number(
                    value.to_string(),
                    (!is_percent).then_some(if share.contains('.') { PERCENT_WITH_DECIMALS } else { PERCENT }),
                )
            }
            _ if let Some(serial) = serial(text, system) => Self::Number(
                serial.to_string(),
                (!is_date).then_some(if text.len() == 10 { DATE } else { DATE_AND_TIME }),
            ),
            _ if let Some(time) = clock() => Self::Number(day_fraction(time).to_string(), None),
            _ => Self::Text,
        })
    }
}

#[test]
fn a_table_with_another_separator_is_refused_and_not_put_in_one_column() {
    assert!(place("a;b\n1,5;2\n", None).is_err() && place("a\tb\n1\t2\n", None).is_err());
    for (csv, cells) in [("a;b", 1), ("\"a;b\"\n\"c;d\"", 2), ("a,b;c\n1,2;3", 4)] {
        assert_eq!(place(csv, None).ok().map(|it| it.len()), Some(cells));
    }
}
