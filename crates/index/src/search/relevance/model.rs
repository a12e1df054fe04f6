//! The ranking model: a sum of small decision trees, which `bench/ranking/fit.py` fits and writes to `model.txt`.
//!
//! Each line is a tree, in prefix order. A split is `feature<=threshold`, and is followed by its two sides. A leaf is its value.

use std::sync::OnceLock;

use super::features::Features;

enum Node {
    /// The side for a value up to the threshold comes next.
    Split {
        feature: usize,
        threshold: f32,
        above: usize,
    },
    Leaf(f32),
}

fn read_node<'a>(words: &mut impl Iterator<Item = &'a str>, names: &Features, nodes: &mut Vec<Node>) -> Option<()> {
    let (word, own) = (words.next()?, nodes.len());
    let Some((name, threshold)) = word.split_once("<=") else {
        return word.parse().ok().map(|value| nodes.push(Node::Leaf(value)));
    };
    nodes.push(Node::Leaf(0.0));
    read_node(words, names, nodes)?;
    nodes[own] = Node::Split {
        feature: names.iter().position(|(it, _)| *it == name)?,
        threshold: threshold.parse().ok()?,
        above: nodes.len(),
    };
    read_node(words, names, nodes)
}

pub fn score(features: &Features) -> f32 {
    static TREES: OnceLock<Vec<Vec<Node>>> = OnceLock::new();
    let read_tree = |line: &str| {
        let mut nodes = vec![];
        read_node(&mut line.split(' '), features, &mut nodes).expect("model.txt was fitted to these features");
        nodes
    };
    let value = |tree: &Vec<Node>| {
        let mut at = 0;
        loop {
            match tree[at] {
                Node::Leaf(value) => return value,
                Node::Split { feature, threshold, above } => {
                    at = if features[feature].1 <= threshold { at + 1 } else { above }
                }
            }
        }
    };
    TREES.get_or_init(|| include_str!("model.txt").lines().map(read_tree).collect()).iter().map(value).sum()
}
