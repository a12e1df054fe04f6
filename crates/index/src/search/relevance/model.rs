//! The ranking model: each feature's weights for a question and for a report, which `bench/ranking/fit.py` fits and
//! writes to `model.txt`.

use std::sync::OnceLock;

/// Each with its name in `model.txt`. Counts are logarithms, so that one large count does not outweigh the rest.
pub type Features = Vec<(&'static str, f32)>;

fn weight_of(name: &str, column: usize) -> Option<f32> {
    let weights = include_str!("model.txt").lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '))?;
    weights.split(' ').nth(column)?.parse().ok()
}

pub fn score(features: &Features, is_report: bool) -> f32 {
    static WEIGHTS: [OnceLock<Vec<f32>>; 2] = [const { OnceLock::new() }; 2];
    let column = usize::from(is_report);
    // A new feature counts for nothing until the model is fitted again, which needs its values.
    let read = || features.iter().map(|(name, _)| weight_of(name, column).unwrap_or(0.0)).collect();
    features.iter().zip(WEIGHTS[column].get_or_init(read)).map(|((_, value), weight)| value * weight).sum()
}
