//! Writes a sheet as a table, a row at a time.

use std::collections::BTreeSet;

use base::text::reply::listed;

use super::address::{Area, Place, column_name};
use crate::output::{Extracted, Failure};

const MAX_LISTED: usize = 200;

pub struct Table {
    /// What is shown of the sheet.
    pub area: Area,
    /// Where the row of column letters goes, once the width is known.
    start: usize,
    width: usize,
    row: u32,
    cells: Vec<String>,
    pub merged: Vec<Area>,
    pub hidden_rows: BTreeSet<u32>,
    pub hidden_columns: BTreeSet<u32>,
    /// A kind such as "Note on", a cell, and the text.
    pub notes: Vec<(&'static str, Area, String)>,
}

/// Such as `3:5, 9`.
fn runs(numbers: impl Iterator<Item = u32>, name: fn(u32) -> String) -> String {
    let numbers: Vec<_> = numbers.collect();
    let run = |run: &[u32]| match run {
        [first, .., last] => format!("{}:{}", name(*first), name(*last)),
        _ => name(run[0]),
    };
    listed(numbers.chunk_by(|one, next| one + 1 == *next).map(run), MAX_LISTED)
}

impl Table {
    pub fn begin(output: &mut Extracted, name: &str, is_hidden: bool, area: Area) -> Result<Self, Failure> {
        output.section(format_args!("Sheet: {name}{}", if is_hidden { " (hidden)" } else { "" }))?;
        let (cells, merged, hidden_rows, hidden_columns, notes) = Default::default();
        Ok(Self { area, start: output.text.len(), width: 0, row: 0, cells, merged, hidden_rows, hidden_columns, notes })
    }

    /// Cells come in order of their rows.
    pub fn add(&mut self, output: &mut Extracted, place: Place, text: String) -> Result<(), Failure> {
        if !self.area.holds(place) || text.trim().is_empty() {
            return Ok(());
        }
        if place.row != self.row {
            self.end_row(output)?;
            self.row = place.row;
            self.cells.push(place.row.to_string());
        }
        let index = (place.column - self.area.first.column) as usize + 1;
        self.cells.resize(self.cells.len().max(index + 1), String::new());
        self.cells[index] = text;
        Ok(())
    }

    fn end_row(&mut self, output: &mut Extracted) -> Result<(), Failure> {
        self.width = self.width.max(self.cells.len());
        if self.cells.is_empty() { Ok(()) } else { output.row(self.cells.drain(..)) }
    }

    pub fn end(mut self, output: &mut Extracted) -> Result<(), Failure> {
        self.end_row(output)?;
        let (area, columns) =
            (self.area, self.area.first.column..self.area.first.column + self.width.saturating_sub(1) as u32);
        if self.width > 0 {
            let mut letters = Extracted::default();
            letters.row([String::new()].into_iter().chain(columns.clone().map(column_name)))?;
            output.text.insert_str(self.start, &letters.text);
        }
        let rows = self.hidden_rows.into_iter().filter(|row| (area.first.row..=self.row).contains(row));
        output.paragraph("Merged: ", &listed(self.merged.iter().filter(|it| it.meets(area)), MAX_LISTED))?;
        output.paragraph("Hidden rows: ", &runs(rows, |row| row.to_string()))?;
        output.paragraph(
            "Hidden columns: ",
            &runs(self.hidden_columns.into_iter().filter(|it| columns.contains(it)), column_name),
        )?;
        self.notes
            .iter()
            .filter(|(_, at, _)| at.meets(area))
            .try_for_each(|(kind, at, text)| output.about_cell(kind, at, text))
    }
}
