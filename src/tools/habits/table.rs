//! The arguments that models know from Claude Code, Codex, Gemini CLI, Cursor, the official filesystem server, Desktop
//! Commander and our own other tools, and what each means here.

use serde_json::Value;

use self::Meaning::{Converted, Ignored, OneOrList, OnlyAs, Same, Unclear};
use super::{Arguments, conversions as convert};
use base::error::Result;

pub enum Meaning {
    /// The first of these arguments that the tool has.
    Same(&'static [&'static str]),
    /// The same, where a list of one stands for its item.
    OneOrList(&'static [&'static str]),
    /// It only explains, or asks for what is done anyway.
    Ignored,
    /// Taken with the one value that says what we do anyway. With it goes the advice for other values.
    OnlyAs(&'static str, &'static str),
    Converted(fn(&mut Arguments, Value) -> Result<()>),
    /// It could mean two things, and is refused with this advice.
    Unclear(&'static str),
}

pub struct Habit {
    /// Empty for every tool that has no argument of that name. An item of a list goes by the list's name.
    pub tools: &'static [&'static str],
    pub names: &'static [&'static str],
    pub meaning: Meaning,
}

const fn habit(tools: &'static [&'static str], names: &'static [&'static str], meaning: Meaning) -> Habit {
    Habit { tools, names, meaning }
}

const ALL: &[&str] = &[];
const READ: &[&str] = &["read_file"];
const GREP: &[&str] = &["search_code"];
const MATCHING: &[&str] = &["search_code", "replace_in_files"];
const REPLACE: &[&str] = &["search_replace", "edits"];
const RUN: &[&str] = &["execute_command"];
const WAITING: &[&str] = &["execute_command", "read_output", "send_input"];

const FILE: &[&str] = &[
    "path",
    "file_path",
    "file",
    "file_name",
    "target_file",
    "absolute_path",
    "relative_path",
    "relative_workspace_path",
];
const FOLDER: &[&str] = &["root_dir", "root", "dir", "dir_path", "directory", "folder", "target_directory", "scope"];
const OLD: &[&str] = &["old_string", "old_str", "old_text", "old", "search", "find"];
const NEW: &[&str] = &["new_string", "new_str", "new_text", "new", "replace", "replacement"];

/// The first row that fits decides. A conversion stands below the rows whose arguments it reads.
#[rustfmt::skip]
pub static HABITS: &[Habit] = &[
    // Paths
    habit(&["move_file"], &["from", "src", "path", "file_path", "source_path", "old_path"], Same(&["source"])),
    habit(&["move_file"], &["to", "dest", "dst", "target", "destination_path", "new_path"], Same(&["destination"])),
    habit(&["rename_symbol"], &["path"], Converted(convert::defining_file_or_folder)),
    habit(&["find_references"], &["file_path", "file", "relative_path"], Unclear("To search only there, give root_dir. To say which symbol is meant, give at=path:line.")),
    habit(RUN, &["workdir", "working_dir", "working_directory", "directory", "dir", "dir_path", "path"], Same(&["cwd"])),
    habit(ALL, FILE, Same(&["path", "file_path", "file_paths", "paths", "root_dir"])),
    habit(ALL, FOLDER, Same(&["root_dir", "path", "file_paths"])),
    habit(ALL, &["paths", "file_paths", "files", "target_directories"], OneOrList(&["paths", "file_paths", "root_dir", "path", "file_path"])),

    // Names and patterns
    habit(&["rename_symbol"], &["old_name", "old", "from"], Same(&["name"])),
    habit(&["rename_symbol"], &["new", "to"], Same(&["new_name"])),
    habit(&["search_files"], &["query", "name", "glob", "glob_pattern", "file_pattern"], Same(&["pattern"])),
    habit(&["find_code"], &["pattern", "question"], Same(&["query"])),
    habit(&["read_symbol", "symbol_body", "find_references", "edit_symbol", "rename_symbol"], &["name", "symbol", "symbol_name"], Same(&["name", "symbol", "symbols"])),
    habit(ALL, &["names", "symbols"], OneOrList(&["symbols", "symbol", "name"])),
    habit(MATCHING, &["query", "search", "substring_pattern"], Same(&["pattern"])),
    habit(MATCHING, &["glob", "include", "include_pattern", "file_pattern", "glob_pattern"], Converted(convert::included_globs)),
    habit(MATCHING, &["exclude_pattern"], Converted(convert::excluded_lines_or_globs)),
    habit(MATCHING, &["exclude", "exclude_patterns"], Converted(convert::excluded_globs)),
    habit(MATCHING, &["type"], Converted(convert::file_type)),
    habit(MATCHING, &["regex", "is_regex", "is_regexp", "use_regex"], Converted(convert::is_regex)),
    habit(MATCHING, &["literal", "literal_search", "fixed_strings", "-F"], Converted(convert::is_literal)),
    habit(GREP, &["-i", "case_insensitive"], Same(&["ignore_case"])),
    habit(GREP, &["case_sensitive"], Converted(convert::case_sensitive)),
    habit(GREP, &["-C", "context_lines"], Same(&["context"])),
    habit(GREP, &["-A", "-B", "after", "before"], Converted(convert::context_on_one_side)),
    habit(GREP, &["output_mode"], Converted(convert::output_mode)),
    habit(GREP, &["names_only", "files_only", "-l"], Converted(convert::names_only)),
    habit(GREP, &["-n", "line_numbers", "-o"], Ignored),
    habit(GREP, &["multiline"], OnlyAs("false", "With mode=regex, \\n and [\\s\\S] cross lines, and so does . after (?s).")),
    habit(GREP, &["max_matches_per_file"], Unclear("Give limit, or output=files for one row a file.")),
    habit(GREP, &["no_ignore"], OnlyAs("false", "Name an ignored folder to search it.")),
    habit(&["search_files"], &["exclude_patterns"], OnlyAs("[]", "Narrow path or pattern instead.")),
    habit(&["search_files", "search_code", "list_directory"], &["respect_git_ignore"], OnlyAs("true", "Name an ignored folder to search it.")),
    habit(&["list_directory"], &["max_depth"], Same(&["depth"])),
    habit(GREP, &["head_limit"], Converted(convert::head_limit)),

    // Lines to read
    habit(READ, &["start_line", "from_line", "line_start", "start_line_one_indexed"], Same(&["offset"])),
    habit(READ, &["limit", "head", "max_lines", "num_lines", "line_count"], Same(&["length"])),
    habit(READ, &["end_line", "to_line", "line_end", "end_line_one_indexed_inclusive"], Converted(convert::last_line)),
    habit(READ, &["view_range", "line_range"], Converted(convert::line_range)),
    habit(READ, &["tail"], Converted(convert::tail)),
    habit(READ, &["should_read_entire_file"], Converted(convert::entire_file)),
    habit(READ, &["is_url"], OnlyAs("false", "It reads files only.")),
    habit(ALL, &["max_results", "max_matches", "total_max_matches", "head_limit"], Same(&["limit"])),

    // Edits
    habit(REPLACE, OLD, Same(&["old_string"])),
    habit(REPLACE, NEW, Same(&["new_string"])),
    habit(REPLACE, &["replace_all", "allow_multiple"], Same(&["allow_multiple_matches"])),
    habit(&["replace_in_files"], OLD, Same(&["pattern"])),
    habit(&["replace_in_files"], NEW, Same(&["replacement"])),
    habit(&["replace_at_line", "smart_replace"], OLD, Same(&["old_text"])),
    habit(&["replace_at_line", "smart_replace"], NEW, Same(&["new_text"])),
    habit(ALL, &["expected_replacements"], Same(&["expected_count"])),
    habit(&["edit_block"], &["patch", "diff", "input", "content", "blocks"], Same(&["blockContent"])),
    habit(&["write_file"], &["contents", "text", "file_text"], Same(&["content"])),
    habit(&["write_file"], &["mode"], Converted(convert::write_mode)),
    habit(&["write_file"], &["append"], Converted(convert::append)),
    habit(&["insert_text", "edit_symbol"], &["content", "new_text", "new_str", "new_string", "insert_text"], Same(&["text"])),
    habit(&["insert_text"], &["start_line"], Same(&["from_line"])),
    habit(&["insert_text"], &["end_line"], Same(&["to_line"])),
    habit(&["insert_text"], &["insert_line"], Converted(convert::line_to_insert_after)),
    habit(&["create_directory"], &["recursive", "parents"], Ignored),
    habit(&["undo_edit"], &["undo_id"], Same(&["id"])),

    // Commands
    habit(RUN, &["command", "cmd"], Converted(convert::command)),
    habit(WAITING, &["yield_time_ms"], Same(&["timeout_ms"])),
    habit(WAITING, &["timeout"], Converted(convert::timeout)),
    habit(WAITING, &["timeout_seconds", "timeout_secs", "timeout_sec", "timeout_s"], Converted(convert::seconds)),
    habit(RUN, &["run_in_background", "is_background", "background"], Converted(convert::background)),
    habit(WAITING, &["max_output_tokens"], Converted(convert::tokens)),
    habit(WAITING, &["login", "verbose_timing", "wait_for_prompt", "sandbox_permissions", "prefix_rule", "dangerously_disable_sandbox"], Ignored),
    habit(&["read_output"], &["chars"], OnlyAs("", "send_input types them.")),
    habit(&["read_output"], &["filter"], Same(&["grep"])),
    habit(&["send_input"], &["text"], Same(&["input"])),
    habit(&["send_input"], &["chars"], Converted(convert::typed_characters)),
    habit(ALL, &["session_id", "process_id", "shell_id", "bash_id", "task_id"], Same(&["pid"])),

    // What only explains, or is meant for the client
    habit(ALL, &["description", "explanation", "instruction", "justification", "reason", "origin", "wait_for_previous"], Ignored),
];
