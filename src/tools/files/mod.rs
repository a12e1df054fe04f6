//! Tools for whole files and folders.

mod binary_page;
mod cells;
mod create_directory;
mod delete_file;
mod document_page;
mod filters;
mod get_file_info;
mod list_directory;
mod move_file;
mod page;
mod read_file;
mod read_multiple_files;
mod reading;
mod search_files;
mod sizes;
mod write_document;
mod write_file;

pub static TOOLS: &[&dyn super::Tool] = &[
    &read_file::TOOL,
    &read_multiple_files::TOOL,
    &write_file::TOOL,
    &list_directory::TOOL,
    &create_directory::TOOL,
    &get_file_info::TOOL,
    &move_file::TOOL,
    &delete_file::TOOL,
    &search_files::TOOL,
];
