//! Walks a folder in parallel, by the rules of what belongs to the user's project.

pub mod git;
mod git_config;
pub mod git_head;
pub mod git_index;
pub mod rules;
pub mod skipped;

use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::parallel;
use parking_lot::{Condvar, Mutex};
use rules::{Child, Folder};

/// A large folder's files are shared among the threads in runs of this many.
const FILES_PER_TASK: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    UnreadableFolder,
    /// A link, pipe, socket or device.
    Other,
}

enum Task {
    Read(Folder),
    Visit(Vec<PathBuf>),
}

#[derive(Default)]
struct Tasks {
    waiting: Vec<Task>,
    running: usize,
}

/// Counts a task as running until it is dropped, by a panic too.
struct Running<'a>(&'a Mutex<Tasks>, &'a Condvar);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.lock().running -= 1;
        self.1.notify_all();
    }
}

/// Visits every entry under `top`, in no order. Each thread has a `State` of its own, such as a buffer.
pub fn entries<State: Default>(top: Folder, deadline: &Deadline, visit: impl Fn(&mut State, &Path, EntryKind) + Sync) {
    let top_path = top.path.clone();
    let (tasks, changed) = (Mutex::new(Tasks { waiting: vec![Task::Read(top)], running: 0 }), Condvar::new());
    let next_task = || {
        let mut tasks = tasks.lock();
        changed.wait_while(&mut tasks, |tasks| tasks.waiting.is_empty() && tasks.running > 0);
        let task = tasks.waiting.pop().filter(|_| !deadline.is_over())?;
        tasks.running += 1;
        Some(task)
    };
    let read = |state: &mut State, folder: Folder| {
        let children = match folder.read() {
            Ok(Some(children)) => children,
            Ok(None) => return vec![],
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return vec![],
            Err(_) => {
                visit(state, &folder.path, EntryKind::UnreadableFolder);
                return vec![];
            }
        };
        if folder.path != top_path {
            visit(state, &folder.path, EntryKind::Folder);
        }
        let (mut more, mut files) = (vec![], vec![]);
        for child in children {
            match child {
                Child::Folder(inner) => more.push(Task::Read(inner)),
                Child::File(path) => files.push(path),
                Child::Other(path) => visit(state, &path, EntryKind::Other),
            }
        }
        while files.len() > FILES_PER_TASK {
            more.push(Task::Visit(files.split_off(files.len() - FILES_PER_TASK)));
        }
        if !more.is_empty() {
            tasks.lock().waiting.append(&mut more);
            changed.notify_all();
        }
        files
    };
    parallel::map_with(&vec![(); parallel::threads()], |state: &mut State, ()| {
        while let Some(task) = next_task() {
            let _running = Running(&tasks, &changed);
            let files = match task {
                Task::Read(folder) => read(state, folder),
                Task::Visit(files) => files,
            };
            for file in files.iter().take_while(|_| !deadline.is_over()) {
                visit(state, file, EntryKind::File);
            }
        }
    });
}
