//! A number as its cell shows it, and whole where that would hide its sign or its digits.

use ssfmt::ast::{DatePart, FormatPart};
use ssfmt::{FormatOptions, NumberFormat};

/// A fraction with more digits than this was computed, and rounding it hides nothing that anybody typed.
const MAX_TYPED_DIGITS: usize = 10;
/// A computed fraction is given too if fewer of its digits than this are shown.
const MIN_SHOWN_DIGITS: usize = 3;
const KEPT_DIGITS: usize = 15;

/// With the 15 digits that a spreadsheet keeps, or all those of a whole number.
pub fn plain(value: f64) -> String {
    let rounded = if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) };
    match rounded.abs() {
        0.0 => "0".to_owned(),
        1e-12..1e21 => rounded.to_string(),
        _ => format!("{rounded:E}"),
    }
}

fn digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).skip_while(|it| *it == '0').collect()
}

/// `shown` with the minus that a colour stood for, and with the value in brackets if it hides digits.
pub fn whole(value: f64, shown: &str) -> String {
    let (exact, shown) = (plain(value), shown.trim());
    let significant =
        |text: &str| digits(text.split(['E', 'e']).next().filter(|_| exact.contains('E')).unwrap_or(text));
    let (own, seen, is_scientific) =
        (significant(&exact), significant(shown), shown.contains("E+") || shown.contains("E-"));
    // The library prints a double's binary digits past the fifteenth, and stops at the largest integer that it has.
    if seen.trim_end_matches('0').len() > KEPT_DIGITS
        && !is_scientific
        && seen.trim_end_matches('0') != own.trim_end_matches('0')
    {
        return exact;
    }
    let integer_digits = digits(&value.trunc().to_string()).len();
    let is_rounded_fraction = own.len() > MAX_TYPED_DIGITS
        && own.len() > integer_digits
        && seen.len() >= integer_digits.max(MIN_SHOWN_DIGITS);
    let hides_digits = !seen.contains(&own) && (is_scientific || !is_rounded_fraction);
    let has_sign = value >= 0.0 || shown.replace("E-", "").contains(['-', '−', '(', '–']) || seen.is_empty();
    let sign = if has_sign { "" } else { "-" };
    match hides_digits {
        _ if shown.is_empty() => exact,
        true => format!("{sign}{shown} [{exact}]"),
        false => format!("{sign}{shown}"),
    }
}

/// Whether a date's format leaves out its year, its day or its time.
fn hides_part(value: f64, format: &NumberFormat) -> bool {
    let Some(section) = format.sections().first().filter(|it| !it.metadata.has_elapsed_time) else { return false };
    let has = |wanted: &[DatePart]| {
        section.parts.iter().any(|part| matches!(part, FormatPart::DatePart(it) if wanted.contains(it)))
    };
    let has_date = has(&[DatePart::Year2, DatePart::Year3, DatePart::Year4]) && has(&[DatePart::Day, DatePart::Day2]);
    value >= 1.0 && !has_date || value.fract() >= 1.0 / 24.0 && !has(&[DatePart::Hour, DatePart::Hour2])
}

/// The library rounds a time apart from its date, and a number by its binary value, where Excel shows 1.005 as 1.01.
pub fn formatted(value: f64, format: &NumberFormat, options: &FormatOptions) -> Option<String> {
    let show = |value: f64| format.try_format(value, options).ok();
    if !format.is_date_format() {
        let exact = (value.fract() == 0.0).then(|| Some(whole(value, &show(value)?))).flatten();
        // It cuts off, and does not round, a whole number that the format scales.
        let nudged = || Some(whole(value, &show(value.abs().next_up().next_up().copysign(value))?));
        return exact.filter(|shown| !shown.ends_with(']') || value.abs() >= 1e15).or_else(nudged);
    }
    let traits = &format.sections().first()?.metadata;
    let steps = 86_400.0 * 10_f64.powi(traits.max_subsecond_precision.unwrap_or(0).into());
    let rounded = (value.abs() * steps).round() / steps;
    let shown = show(rounded).filter(|shown| !shown.is_empty())?;
    if value < 0.0 {
        return traits.has_elapsed_time.then(|| format!("-{shown}"));
    }
    if !hides_part(rounded, format) || value < 1.0 && rounded >= 1.0 {
        return Some(shown);
    }
    let code = match (rounded >= 1.0, rounded.fract() > 0.0) {
        (true, true) => "yyyy-mm-dd hh:mm:ss",
        (true, false) => "yyyy-mm-dd",
        (false, _) => "hh:mm:ss",
    };
    Some(format!("{shown} [{}]", ssfmt::format(rounded, code, options).ok()?))
}

#[test]
fn no_format_hides_a_sign_or_a_typed_digit() {
    let show = |value, code| formatted(value, &NumberFormat::parse(code).unwrap(), &FormatOptions::default()).unwrap();
    assert_eq!(show(-12.5, "#,##0.00;[Red]#,##0.00"), "-12.50");
    assert_eq!(show(-12.5, "0.00;(0.00)"), "(12.50)");
    assert_eq!(show(-0.004, "0.00;[Red]0.00"), "0.00 [-0.004]");
    assert_eq!(show(4_006_381_333_931.0, "0.00E+00"), "4.01E+12 [4006381333931]");
    assert_eq!(show(1_200_000.0, "#,##0,"), "1,200 [1200000]");
    assert_eq!(show(1999.0, "0,"), "2 [1999]");
    assert_eq!(show(100.0 / 3.0, "0.00"), "33.33");
    assert_eq!(show(0.256, "0.0%"), "25.6%");
    assert_eq!(show(7.0, ";;;"), "7");
    assert_eq!(show(46_090.0, "mmm-yy"), "Mar-26 [2026-03-09]");
    assert_eq!(show(1e23, "#,##0"), "1E23");
    assert_eq!(show(-1e20, "0.00"), "-100000000000000000000");
    assert_eq!(show(1_234_567_890_123_450_000.0, "0"), "1234567890123450000");
    assert_eq!(plain(0.1 + 0.2), "0.3");
}
