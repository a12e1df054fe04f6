//! Ranks definitions by how well they answer a question.

pub mod corpus;
pub mod question;
pub mod score;

pub mod passage;
