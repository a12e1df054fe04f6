//! Waiting on a command: for its end, for a pattern, for it to settle, or for time to run out.

use std::time::{Duration, Instant};

use base::deadline::Deadline;
use base::progress::Progress;
use base::text::reply::{prefix, shorten};
use regex::Regex;

use super::output::Mark;
use super::session::{Session, State};

/// How often a waiter looks at the clock, and at most how often at a flood of output.
const POLL: Duration = Duration::from_millis(40);
const MIN_INTERVAL: Duration = Duration::from_millis(4);
/// How far back a pattern that spans lines can start.
const OVERLAP_LINES: usize = 20;
const MAX_PROGRESS_CHARACTERS: usize = 2000;

const QUIET_AT_PROMPT: Duration = Duration::from_millis(120);
const QUIET: Duration = Duration::from_millis(350);
/// A program that showed a prompt before will show one again when it is done.
const QUIET_BETWEEN_PROMPTS: Duration = Duration::from_secs(2);
const QUIET_AT_FIRST_PROMPT: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Exited,
    Matched,
    Settled,
    Prompting,
    TimedOut,
}

#[derive(Clone, Copy)]
pub enum Until<'a> {
    Exit,
    Match(&'a Regex),
    /// It has answered the input that was just sent.
    Settled,
    Prompt,
    AnyOutput,
}

pub struct Wait<'a> {
    pub until: Until<'a>,
    pub timeout: Duration,
    /// What came before this is old.
    pub since: Mark,
    /// What was just typed. Its echo is not an answer.
    pub typed: Option<&'a str>,
    pub deadline: &'a Deadline,
    pub progress: &'a Progress,
}

fn is_prompt(line: &str) -> bool {
    line.trim_end().ends_with(['?', ':', '>', '$', '#', '%', ']', ')']) || line == "... "
}

pub fn is_at_prompt(state: &State) -> bool {
    state.output.is_full_screen() || state.output.live().last().is_some_and(|line| is_prompt(line))
}

impl Wait<'_> {
    pub fn run(&self, session: &Session) -> Reason {
        let (start, deadline) = (Instant::now(), self.deadline.within(self.timeout));
        let mut state = session.state.lock();
        let (was_prompting, first_chunks) = (self.since.cursor_line().is_some_and(is_prompt), state.chunks);
        let (mut scanned_line, mut scanned_chunks, mut reported_line) = (0, None, self.since.finished() + 1);
        // After `server &`, the shell is gone but the server may still be about to print.
        let awaits_background = state.exit.is_some() && matches!(self.until, Until::Match(_));
        loop {
            if state.exit.is_some() && !(awaits_background && state.is_open) {
                return Reason::Exited;
            }
            let quiet = state.last_output.max(start).elapsed();
            let is_at_prompt = || is_at_prompt(&state);
            match self.until {
                Until::Match(pattern)
                    if scanned_chunks.replace(state.chunks) != Some(state.chunks)
                        && self.matches(pattern, &state, &mut scanned_line) =>
                {
                    return Reason::Matched;
                }
                Until::Settled => {
                    let has_answered = state.chunks > first_chunks && is_at_prompt();
                    if quiet
                        >= if has_answered {
                            QUIET_AT_PROMPT
                        } else if was_prompting && !state.output.is_full_screen() {
                            QUIET_BETWEEN_PROMPTS
                        } else {
                            QUIET
                        }
                    {
                        return Reason::Settled;
                    }
                }
                Until::Prompt if quiet >= QUIET_AT_FIRST_PROMPT && is_at_prompt() => return Reason::Prompting,
                Until::AnyOutput if state.output.mark() != self.since || state.output.is_full_screen() => {
                    return Reason::Settled;
                }
                _ => {}
            }
            if deadline.is_over() {
                return Reason::TimedOut;
            }
            self.report(&state, &mut reported_line);
            let woken = Instant::now();
            session.changed.wait_for(&mut state, POLL.min(self.timeout.saturating_sub(start.elapsed())));
            if state.chunks > first_chunks + 100 {
                parking_lot::MutexGuard::unlocked(&mut state, || {
                    std::thread::sleep(MIN_INTERVAL.saturating_sub(woken.elapsed()))
                });
            }
        }
    }

    fn matches(&self, pattern: &Regex, state: &State, scanned_line: &mut usize) -> bool {
        let live = state.output.live().join("\n");
        if state.output.is_full_screen() {
            return (self.typed.is_none() || state.output.mark() != self.since) && pattern.is_match(&live);
        }
        let text = state.output.log.with(&live);
        let (first, old_bytes) = state.output.first_new(&self.since, &text);
        let from = first.max(std::mem::replace(scanned_line, state.output.log.count()).saturating_sub(OVERLAP_LINES));
        let new: String = text.runs_from(from).map(|(_, run)| run).collect();
        if from > first {
            return pattern.is_match(&new);
        }
        // A line that was already partly read counts whole, unless that part is the prompt that was answered.
        let new = if self.typed.is_none() { &new } else { new.get(old_bytes..).unwrap_or("") };
        pattern.is_match(without_echo(new, self.typed.unwrap_or("")))
    }

    /// Streams the finished lines since the last message, or else the line being drawn.
    fn report(&self, state: &State, reported_line: &mut usize) {
        let has_lines = state.output.log.count() >= *reported_line;
        if !has_lines && state.last_output.elapsed() > POLL * 8 {
            return;
        }
        self.progress.tick(|| {
            let from = std::mem::replace(reported_line, state.output.log.count() + 1);
            let live = if has_lines { String::new() } else { state.output.live().join("\n") };
            let (text, mut used) = (state.output.log.with(&live), 0);
            let mut lines = vec![];
            for (_, line) in text.lines_backwards().take_while(|(number, _)| *number >= from) {
                used += prefix(line, MAX_PROGRESS_CHARACTERS).len() + 1;
                lines.push(shorten(line, MAX_PROGRESS_CHARACTERS));
                if used > MAX_PROGRESS_CHARACTERS {
                    break;
                }
            }
            lines.into_iter().rev().collect::<Vec<_>>().join("\n")
        });
    }
}

/// The output after the terminal's echo of what was typed.
fn without_echo<'a>(mut output: &'a str, typed: &str) -> &'a str {
    for sent in typed.lines().map(str::trim).filter(|sent| !sent.is_empty()) {
        match output.split_once('\n') {
            Some((line, rest)) if line.trim_end().ends_with(sent) => output = rest,
            None if sent.starts_with(output.trim()) || output.trim_end().ends_with(sent) => return "",
            _ => break,
        }
    }
    output
}
