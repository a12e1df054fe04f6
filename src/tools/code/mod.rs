//! Tools that read code.

mod definitions_at;
mod diagnostics;
mod excerpts;
mod find_code;
mod find_references;
mod folder_map;
mod folder_purpose;
mod frames;
mod imports;
mod in_dependencies;
mod overview;
mod read_symbol;
mod reference_rows;
mod related;
mod search_code;
mod skeleton;
mod structure;
mod symbol_body;

pub use read_symbol::not_found;
pub use search_code::Mode;

pub static TOOLS: &[&dyn super::Tool] = &[
    &read_symbol::TOOL,
    &symbol_body::TOOL,
    &structure::TOOL,
    &skeleton::TOOL,
    &imports::TOOL,
    &find_references::TOOL,
    &search_code::TOOL,
    &diagnostics::TOOL,
    &find_code::TOOL,
];
