//! Tools that edit text.

mod back_to;
mod change_signature;
mod edit_block;
mod edit_symbol;
mod insert_text;
mod list_changes;
mod net_diff;
mod patched_files;
mod rename_symbol;
mod replace_in_files;
mod search_replace;
mod target;
mod undo_edit;

pub static TOOLS: &[&dyn super::Tool] = &[
    &search_replace::TOOL,
    &insert_text::TOOL,
    &edit_block::TOOL,
    &edit_symbol::TOOL,
    &replace_in_files::TOOL,
    &rename_symbol::TOOL,
    &change_signature::TOOL,
    &undo_edit::TOOL,
    &list_changes::TOOL,
];
