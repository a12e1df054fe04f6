//! Finds a project's tests, picks those that a change can reach, says how to run them, and reads their results.

mod docstrings;
pub mod formatters;
mod graph;
mod impact;
pub mod memory;
pub mod outcome;
pub mod plan;
pub mod runner;
mod runners;
mod selection;
pub mod step;
mod units;
pub mod verdict;
