//! The names of cells and ranges, such as `Budget!A1:D20`.

use std::fmt;

use base::text::reply::listed;

use crate::output::Failure;

pub const MAX_COLUMNS: u32 = 16_384;
pub const MAX_ROWS: u32 = 1_048_576;

/// Both count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub row: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub first: Place,
    pub last: Place,
}

pub fn column_name(column: u32) -> String {
    let letter = char::from(b'A' + ((column - 1) % 26) as u8);
    if column > 26 { format!("{}{letter}", column_name((column - 1) / 26)) } else { letter.to_string() }
}

/// The column and the row that `A1`, `$A$1`, `A` or `1` names.
pub fn coordinates(text: &str) -> Option<(Option<u32>, Option<u32>)> {
    let text = text.trim_start_matches('$');
    let (letters, digits) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let column = letters.bytes().take(4).fold(0, |sum, it| sum * 26 + u32::from(it.to_ascii_uppercase() - b'A') + 1);
    let row = match digits.trim_start_matches('$') {
        "" => None,
        digits => Some(digits.parse().ok().filter(|row| (1..=MAX_ROWS).contains(row))?),
    };
    (column <= MAX_COLUMNS && (column > 0 || row.is_some())).then_some(((column > 0).then_some(column), row))
}

impl Place {
    pub fn parse(text: &str) -> Option<Self> {
        let (column, row) = coordinates(text)?;
        Some(Self { row: row?, column: column? })
    }
}

impl Area {
    pub const ALL: Self =
        Self { first: Place { row: 1, column: 1 }, last: Place { row: MAX_ROWS, column: MAX_COLUMNS } };

    pub fn of(place: Place) -> Self {
        Self { first: place, last: place }
    }

    /// `A1`, `A1:D20`, `A:D` or `3:7`.
    pub fn parse(text: &str) -> Option<Self> {
        let Some((first, last)) = text.split_once(':') else { return Place::parse(text).map(Self::of) };
        let (first, last) = (coordinates(first)?, coordinates(last)?);
        let first = Place { column: first.0.unwrap_or(1), row: first.1.unwrap_or(1) };
        Some(Self::of(first).with(Place { column: last.0.unwrap_or(MAX_COLUMNS), row: last.1.unwrap_or(MAX_ROWS) }))
    }

    /// The smallest that also holds `place`.
    pub fn with(self, place: Place) -> Self {
        let corner = |of: Place, pick: fn(u32, u32) -> u32| Place {
            row: pick(of.row, place.row),
            column: pick(of.column, place.column),
        };
        Self { first: corner(self.first, u32::min), last: corner(self.last, u32::max) }
    }

    pub fn holds(self, place: Place) -> bool {
        self.with(place) == self
    }

    pub fn meets(self, other: Self) -> bool {
        self.first.row <= other.last.row
            && other.first.row <= self.last.row
            && self.first.column <= other.last.column
            && other.first.column <= self.last.column
    }

    /// Rows and columns.
    pub fn size(self) -> (u32, u32) {
        (self.last.row - self.first.row + 1, self.last.column - self.first.column + 1)
    }

    pub fn places(self) -> impl Iterator<Item = Place> {
        (self.first.row..=self.last.row)
            .flat_map(move |row| (self.first.column..=self.last.column).map(move |column| Place { row, column }))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", column_name(self.column), self.row)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.first == self.last {
            self.first.fmt(formatter)
        } else {
            write!(formatter, "{}:{}", self.first, self.last)
        }
    }
}

/// A sheet's name as a range or a formula writes it.
pub fn unquoted(sheet: &str) -> String {
    sheet.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).map_or(sheet.to_owned(), |it| it.replace("''", "'"))
}

pub fn sheet_named(names: &[&str], wanted: &str) -> Option<usize> {
    let loosely = || names.iter().position(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
    names.iter().position(|name| *name == wanted).or_else(loosely)
}

/// The sheet among `names` and the area that a caller's range means. A sheet's name alone gives no area.
pub fn locate(range: &str, names: &[&str]) -> Result<(usize, Option<Area>), Failure> {
    let refuse = |why: String| Failure::Refused(format!("{why}. Its sheets are {}", listed(names, 30)));
    if let Some(sheet) = sheet_named(names, &unquoted(range.trim_end_matches('!'))) {
        return Ok((sheet, None));
    }
    let (sheet, cells) = range.rsplit_once('!').map_or((None, range), |(sheet, cells)| (Some(unquoted(sheet)), cells));
    let area =
        Area::parse(cells.trim()).ok_or_else(|| refuse(format!("'{range}' is no range such as Sheet!A1:D20")))?;
    match sheet {
        Some(sheet) => {
            Ok((sheet_named(names, &sheet).ok_or_else(|| refuse(format!("it has no sheet '{sheet}'")))?, Some(area)))
        }
        None if names.len() == 1 => Ok((0, Some(area))),
        None => Err(refuse(format!("name the sheet, as in Sheet!{area}"))),
    }
}
