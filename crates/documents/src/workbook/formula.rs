//! The references in a formula's text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::address::{Area, MAX_COLUMNS, MAX_ROWS, Place, column_name, coordinates, sheet_named, unquoted};

/// A string, a table's column or another workbook, or a word with its sheet. `other` joins ranges in ways not followed here.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#""(?:[^"]|"")*"|(?<other>\[[^\]]*\]|:)|(?:(?<sheet>'(?:[^']|'')*'|[\w.]+(?::[\w.]+)?)!)?(?<word>[\w.$\\]+(?::[\w.$]+)?)(?<call>\()?"#;
    Regex::new(pattern).expect("the pattern is valid")
});
/// These read cells that they do not name.
const INDIRECT: [&str; 3] = ["INDIRECT", "OFFSET", "TABLE"];
/// A name may be defined by another, and a damaged one by itself.
const MAX_NAME_DEPTH: usize = 4;
/// Excel knows the functions that it has added since 2007 only with a prefix.
const NEWER_FUNCTIONS: &str = "CEILING.MATH CHOOSECOLS CHOOSEROWS CONCAT DAYS DROP FLOOR.MATH FORECAST.LINEAR FORMULATEXT HSTACK IFNA IFS ISFORMULA \
    ISOWEEKNUM MAXIFS MINIFS MODE.SNGL NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PERCENTILE.EXC PERCENTILE.INC QUARTILE.EXC \
    QUARTILE.INC RANK.AVG RANK.EQ SEQUENCE SORTBY STDEV.P STDEV.S SWITCH TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT UNICHAR UNICODE UNIQUE \
    VAR.P VAR.S VSTACK XLOOKUP XMATCH XOR";

/// These give many cells at once, or name their own variables, which a file stores in ways that are not written here.
const SPILLING: &str =
    "UNIQUE FILTER SORT SORTBY SEQUENCE TEXTSPLIT VSTACK HSTACK TAKE DROP CHOOSECOLS CHOOSEROWS TRANSPOSE";
/// Given a range, these give a result for each of its cells.
const CELL_BY_CELL: &str = "ABS DATE DAY EXP IF IFERROR IFNA IFS INT ISBLANK ISERROR ISNUMBER ISTEXT LEFT LEN LN LOWER MID MINVERSE MMULT MOD \
MONTH NOT POWER PROPER RIGHT ROUND ROUNDDOWN ROUNDUP SQRT SUBSTITUTE TEXT TRIM UPPER VALUE YEAR";
const WITH_VARIABLES: &str = "LET LAMBDA";
/// These take a range as it is. Anywhere else, a range is worked through cell by cell only in an array formula.
const TAKE_RANGES: &str = "SUM SUMIF SUMIFS SUMPRODUCT AVERAGE AVERAGEIF AVERAGEIFS COUNT COUNTA COUNTBLANK COUNTIF COUNTIFS MIN MAX \
    MINIFS MAXIFS MEDIAN PRODUCT SUBTOTAL VLOOKUP HLOOKUP XLOOKUP LOOKUP INDEX MATCH LARGE SMALL RANK STDEV NPV IRR";

fn lists(functions: &str, function: &str) -> bool {
    functions.split_whitespace().any(|it| it.eq_ignore_ascii_case(function))
}

/// The formula of `from`, as it reads when it is filled to `to`.
pub fn shifted(formula: &str, from: Place, to: Place) -> String {
    let end = |written: &str, is_range: bool| {
        let (column, row) =
            coordinates(written).filter(|(column, row)| is_range || column.is_some() && row.is_some())?;
        let moved =
            |number: u32, from: u32, to: u32, most: u32| (number + to % most + most - from % most - 1) % most + 1;
        let column = column.map(|column| match written.starts_with('$') {
            true => format!("${}", column_name(column)),
            false => column_name(moved(column, from.column, to.column, MAX_COLUMNS)),
        });
        let row = row.map(|row| match written.trim_end_matches(|it: char| it.is_ascii_digit()).ends_with('$') {
            true => format!("${row}"),
            false => moved(row, from.row, to.row, MAX_ROWS).to_string(),
        });
        Some(column.unwrap_or_default() + &row.unwrap_or_default())
    };
    let token = |found: &Captures| {
        let Some(word) = found.name("word") else { return found[0].to_owned() };
        let (ends, is_call): (Vec<_>, _) = (word.as_str().split(':').collect(), found.name("call").is_some());
        let is_range = ends.len() == 2 && !is_call && Area::parse(word.as_str()).is_some();
        let shift = |(index, written): (usize, &&str)| {
            end(written, is_range).filter(|_| !is_call || index + 1 < ends.len()).unwrap_or((*written).to_owned())
        };
        let word_start = found[0].len() - word.len() - usize::from(is_call);
        let ends: Vec<_> = ends.iter().enumerate().map(shift).collect();
        [&found[0][..word_start], &ends.join(":"), if is_call { "(" } else { "" }].concat()
    };
    TOKEN.replace_all(formula, token).into_owned()
}

pub struct Scope<'a> {
    pub sheets: &'a [&'a str],
    pub names: &'a [(String, String)],
}

impl Scope<'_> {
    /// The areas that a formula on `sheet` reads, each with its sheet. `None` if it could read any.
    pub fn precedents(&self, formula: &str, sheet: usize) -> Option<Vec<(usize, Area)>> {
        self.at_depth(formula, sheet, 0)
    }

    fn at_depth(&self, formula: &str, own_sheet: usize, depth: usize) -> Option<Vec<(usize, Area)>> {
        let (mut areas, mut stretches) = (vec![], false);
        for found in TOKEN.captures_iter(formula) {
            let Some(word) = found.name("word").map(|word| word.as_str()) else {
                if found.name("other").is_some() {
                    return None;
                }
                continue;
            };
            let (is_one_of, is_call) =
                (|all: &[&str]| all.iter().any(|it| it.eq_ignore_ascii_case(word)), found.name("call").is_some());
            if is_call && (is_one_of(&INDIRECT) || word.contains(':')) {
                return None;
            }
            stretches |= is_call && is_one_of(&["SUMIF", "AVERAGEIF"]);
            let definitions: Vec<_> = self.names.iter().filter(|(name, _)| *name == word.to_lowercase()).collect();
            if let Some(area) = Area::parse(word).filter(|_| !is_call) {
                // In a name's definition, a relative reference moves with the cell that uses the name.
                if depth > 0
                    && word
                        .split(':')
                        .any(|end| end.matches('$').count() < 1 + usize::from(Place::parse(end).is_some()))
                {
                    return None;
                }
                let sheet = found
                    .name("sheet")
                    .map_or(Some(own_sheet), |it| sheet_named(self.sheets, &unquoted(it.as_str())))?;
                areas.push((sheet, area));
            } else if !definitions.is_empty() {
                for (_, definition) in definitions {
                    areas.extend(self.at_depth(
                        Some(definition).filter(|_| depth < MAX_NAME_DEPTH)?,
                        own_sheet,
                        depth + 1,
                    )?);
                }
            } else if !is_call
                && !is_one_of(&["TRUE", "FALSE"])
                && !word.starts_with(|it: char| it.is_ascii_digit() || it == '.')
            {
                return None;
            }
        }
        // SUMIF stretches the range that it sums to the size of the one that it tests.
        let is_stretched =
            stretches && areas.first().zip(areas.last()).is_some_and(|(first, last)| first.1.size() != last.1.size());
        (!is_stretched).then_some(areas)
    }
}

/// A typed formula as a workbook stores it. The error says why Excel would refuse the whole file for it.
pub fn to_stored(typed: &str) -> Result<String, &'static str> {
    let bare = TOKEN.replace_all(typed, |found: &Captures| if found.name("call").is_some() { "x(" } else { "x" });
    let mut depth = 0_i32;
    for character in bare.chars() {
        depth += i32::from(character == '(') - i32::from(character == ')');
        if depth < 0 {
            break;
        }
    }
    if depth != 0 || bare.contains(['"', '\'']) {
        return Err("its brackets or quotes are not closed. In CSV, a field that holds a comma goes in double quotes");
    }
    if bare.contains(';') && !bare.contains('{') {
        return Err("a file parts arguments with commas, and not with semicolons");
    }
    if bare.trim().is_empty() || bare.trim_end().ends_with(['+', '-', '*', '/', '^', '&', '=', '<', '>', ',']) {
        return Err("it is not complete");
    }
    if bare.split_whitespace().collect::<Vec<_>>().join(" ").contains("x x") {
        return Err("two values have no operator between them");
    }
    let calls: Vec<_> =
        TOKEN.captures_iter(typed).filter(|it| it.name("call").is_some()).filter_map(|it| it.name("word")).collect();
    if bare.contains("x#")
        || spills(typed)
        || calls.iter().any(|it| lists(WITH_VARIABLES, it.as_str()) || it.start() == 0 && lists(SPILLING, it.as_str()))
    {
        return Err("one that fills other cells, or has LET or LAMBDA, must be typed in Excel");
    }
    let stored = TOKEN.replace_all(typed, |found: &Captures| {
        match found.name("call").map(|_| found["word"].to_ascii_uppercase()) {
            Some(function) if function == "FILTER" || function == "SORT" => format!("_xlfn._xlws.{function}("),
            Some(function) if lists(NEWER_FUNCTIONS, &function) => {
                format!("_xlfn.{function}(")
            }
            _ => found[0].to_owned(),
        }
    });
    Ok(stored.into_owned())
}

/// Whether any range in a typed formula passes a test. That is given the functions which are open around the range, with
/// "" for a plain bracket, and whether the range is a whole argument.
fn any_range(typed: &str, passes: impl Fn(&[&str], bool) -> bool) -> bool {
    let (mut open, mut passed) = (vec![], 0);
    TOKEN.captures_iter(typed).any(|found| {
        let (whole, word) = (found.get_match(), found.name("word").map_or("", |it| it.as_str()));
        let before = &typed[passed..whole.start()];
        for bracket in before.matches(['(', ')']) {
            if bracket == "(" { open.push("") } else { _ = open.pop() }
        }
        passed = whole.end();
        open.extend(found.name("call").map(|_| word));
        let is_argument = typed[..whole.start()].trim_end().ends_with(['(', ','])
            && typed[passed..].trim_start().starts_with([')', ',']);
        (word.contains(':') || before.contains('{')) && passes(&open, is_argument)
    })
}

/// Whether a typed formula works on a range cell by cell, as `SUM(A1:A3*B1:B3)` does.
pub fn needs_array(typed: &str) -> bool {
    any_range(typed, |open, is_argument| !(is_argument && open.last().is_some_and(|it| lists(TAKE_RANGES, it))))
}

/// Whether nothing makes one value of a range, so that the result would fill other cells.
fn spills(typed: &str) -> bool {
    any_range(typed, |open, _| open.iter().all(|it| it.is_empty() || lists(CELL_BY_CELL, it) || lists(SPILLING, it)))
}

#[test]
fn a_formula_that_would_fill_other_cells_is_refused() {
    for typed in ["A1:A3*2", "(A:A)", "LEN(A1:A3)", "IF(A1:A3>1,1,0)", "{1,2}", "1+SORT(B1:B9)", "1 2"] {
        assert!(to_stored(typed).is_err(), "{typed}");
    }
    for typed in ["SUM(A1:A3*2)", "ROUND(CORREL(A1:A3,B1:B3),2)", "IF(MAX({1,2})>1, \"a:b c\", 0)", "'Q 1'!A1 + 2"] {
        assert!(to_stored(typed).is_ok(), "{typed}");
    }
}

#[test]
fn filling_moves_only_relative_references() {
    let (from, to) = (Place { row: 2, column: 2 }, Place { row: 4, column: 3 });
    assert_eq!(
        shifted(r#"LOG10(A1)+$A1*A$1&"A1"+SUM('Q1 A1'!A1:$B$2,A:A,3:3,T[A1],A1:INDEX(Tax,2))"#, from, to),
        r#"LOG10(B3)+$A3*B$1&"A1"+SUM('Q1 A1'!B3:$B$2,B:B,5:5,T[A1],B3:INDEX(Tax,2))"#
    );
}
