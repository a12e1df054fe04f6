//! Plans a rename: which mentions of a name change, which files move, and what is left and why.

mod clashes;
pub mod left;
mod moves;
pub mod new_name;
pub mod plan;
mod reflection;
pub mod templates;
pub mod trial;
