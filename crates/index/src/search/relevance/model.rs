//! The ranking model: a weight for each feature, which `bench/ranking/fit.py` fits and writes to `model.txt`.

use std::sync::OnceLock;

use super::features::Features;

fn weight_of(name: &str) -> Option<f32> {
    include_str!("model.txt").lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
}

pub fn score(features: &Features) -> f32 {
    static WEIGHTS: OnceLock<Vec<f32>> = OnceLock::new();
    // A new feature counts for nothing until the model is fitted again, which needs its values.
    let weights = WEIGHTS.get_or_init(|| features.iter().map(|(name, _)| weight_of(name).unwrap_or(0.0)).collect());
    features.iter().zip(weights).map(|((_, value), weight)| value * weight).sum()
}
