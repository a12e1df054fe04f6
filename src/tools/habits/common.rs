//! The habits that several tools share. Models know them from Claude Code, Codex, Gemini CLI, Cursor, the official
//! filesystem server, Desktop Commander and our own other tools.

use super::convert;
use super::translation::Meaning::{Converted, Ignored, OneOrList, Same};
use super::translation::{Habit, habit};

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
pub const OLD: &[&str] = &["old_string", "old_str", "old_text", "old", "search", "find"];
pub const NEW: &[&str] = &["new_string", "new_str", "new_text", "new", "replace", "replacement"];

/// For every tool that has no argument of that name.
#[rustfmt::skip]
pub const GENERAL: &[Habit] = &[
    habit(FILE, Same(&["path", "file_path", "file_paths", "paths", "root_dir"])),
    habit(FOLDER, Same(&["root_dir", "path", "file_paths"])),
    habit(&["paths", "file_paths", "files", "target_directories"], OneOrList(&["paths", "file_paths", "root_dir", "path", "file_path"])),
    habit(&["names", "symbols"], OneOrList(&["symbols", "symbol", "name"])),
    habit(&["max_results", "max_matches", "total_max_matches", "head_limit"], Same(&["limit"])),
    habit(&["expected_replacements"], Same(&["expected_count"])),
    habit(&["session_id", "process_id", "shell_id", "bash_id", "task_id"], Same(&["pid"])),
    habit(&["description", "explanation", "instruction", "justification", "reason", "origin", "wait_for_previous"], Ignored),
];

/// For the tools that match a pattern in files.
#[rustfmt::skip]
pub const MATCHING: &[Habit] = &[
    habit(&["query", "search", "substring_pattern"], Same(&["pattern"])),
    habit(&["glob", "include", "include_pattern", "file_pattern", "glob_pattern"], Converted(convert::included_globs)),
    habit(&["exclude_pattern"], Converted(convert::excluded_lines_or_globs)),
    habit(&["exclude", "exclude_patterns"], Converted(convert::excluded_globs)),
    habit(&["type"], Converted(convert::file_type)),
    habit(&["regex", "is_regex", "is_regexp", "use_regex"], Converted(convert::is_regex)),
    habit(&["literal", "literal_search", "fixed_strings", "-F"], Converted(convert::is_literal)),
];

/// For the tools that wait for a command.
#[rustfmt::skip]
pub const WAITING: &[Habit] = &[
    habit(&["yield_time_ms"], Same(&["timeout_ms"])),
    habit(&["timeout"], Converted(convert::timeout)),
    habit(&["timeout_seconds", "timeout_secs", "timeout_sec", "timeout_s"], Converted(convert::seconds)),
    habit(&["max_output_tokens"], Converted(convert::tokens)),
    habit(&["login", "verbose_timing", "wait_for_prompt", "sandbox_permissions", "prefix_rule", "dangerously_disable_sandbox"], Ignored),
];
