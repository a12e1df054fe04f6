//! Finds the formulas whose stored values a change of some cells makes wrong.

use std::collections::{BTreeMap, BTreeSet};

use super::address::{Area, Place};
use super::book::Book;
use super::cells::{Cells, Item};
use super::formula::Scope;
use crate::output::Failure;
use crate::package::Package;

/// Each pass follows any chain that runs down the sheets. After this many, all the rest count as stale.
const MAX_PASSES: usize = 30;
/// A damaged formula may claim to fill the whole sheet.
const MAX_RESULTS: usize = 1 << 20;

/// The rows of some cells, by their sheet and column.
#[derive(Default)]
pub struct CellSet(BTreeMap<(usize, u32), BTreeSet<u32>>);

impl CellSet {
    fn add(&mut self, sheet: usize, places: impl Iterator<Item = Place>) {
        for Place { row, column } in places {
            self.0.entry((sheet, column)).or_default().insert(row);
        }
    }

    pub fn meets(&self, sheet: usize, Area { first, last }: Area) -> bool {
        self.0
            .range((sheet, first.column)..=(sheet, last.column))
            .any(|(_, rows)| rows.range(first.row..=last.row).next().is_some())
    }
}

/// The cells that are `changed` on `sheet`, and all that depend on them.
pub fn after(
    package: &Package,
    book: &Book,
    sheet: usize,
    changed: impl Iterator<Item = Place>,
) -> Result<CellSet, Failure> {
    let (scope, mut formulas) = (Scope { sheets: &book.sheet_names(), names: &book.names }, vec![]);
    for (index, each) in book.sheets.iter().enumerate() {
        package.stream(&each.part, |input| {
            let mut cells = Cells::new(input);
            while let Some(item) = cells.next()? {
                if let Item::Cell(cell) = item {
                    formulas.extend(cell.formula.map(|it| (index, it.results, scope.precedents(&it.text, index))));
                }
            }
            Ok(())
        })?;
    }
    let mut stale = CellSet::default();
    stale.add(sheet, changed);
    for pass in 0..=MAX_PASSES {
        let before = formulas.len();
        formulas.retain(|(sheet, results, reads)| {
            let is_stale = pass == MAX_PASSES
                || reads.as_ref().is_none_or(|it| it.iter().any(|(sheet, area)| stale.meets(*sheet, *area)));
            if is_stale {
                stale.add(*sheet, results.places().take(MAX_RESULTS));
            }
            !is_stale
        });
        if formulas.len() == before {
            break;
        }
    }
    Ok(stale)
}
