//! Ranks definitions by how well they answer a question.

pub mod corpus;
pub mod features;
mod file_features;
mod likeliest;
mod long_query;
mod model;
pub mod question;
pub mod rank;
mod score;
mod thesaurus;

pub mod passage;
