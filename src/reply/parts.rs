//! A reply, and the ways in which a tool fills it.

use std::fmt::Display;

use base::text::reply::{length, shorten};
use store::fs::image::Image;

use crate::session::call::Call;
use crate::session::shown::Shown;

const FIRST_LOOK_CHARACTERS: usize = 6000;
/// The most that rows leave free for the notes under them.
const NOTES_CHARACTERS: usize = 900;

/// A line that is about the answer, and not a part of it.
pub fn marked(line: impl Display) -> String {
    format!("--- {line}")
}

/// The text is for a model. `data` is for `--json` and the Node API.
#[derive(Default)]
pub struct Reply<Data = ()> {
    pub(super) rows: Vec<String>,
    next_page: Option<NextPage>,
    notes: Vec<String>,
    /// The last line, which is never cut: a change's undo id.
    pub closing: Option<String>,
    /// The lines of files that the client will have seen.
    pub shown: Vec<Shown>,
    pub images: Vec<Image>,
    /// The characters that are left for rows.
    room: usize,
    pub data: Data,
}

struct NextPage {
    /// What this page leaves out.
    summary: String,
    /// How to ask for it, such as `offset=100`.
    request: String,
}

impl Reply {
    pub fn new(call: &Call) -> Self {
        Self::within(call.workspace().reply_limit())
    }

    /// For a reply that only gives a model its bearings. A limit that the user has set holds instead.
    pub fn brief(call: &Call) -> Self {
        let options = &call.workspace().options;
        let is_limit_chosen = options.max_reply_chars.is_some() || options.is_for_scripts;
        if is_limit_chosen { Self::new(call) } else { Self::within(FIRST_LOOK_CHARACTERS) }
    }

    fn within(limit: usize) -> Self {
        Self { room: limit - (limit / 3).min(NOTES_CHARACTERS), ..Self::default() }
    }

    pub fn of(text: impl Into<String>) -> Self {
        Self { rows: vec![text.into()], ..Self::default() }
    }
}

impl<Data> Reply<Data> {
    pub fn room(&self) -> usize {
        self.room
    }

    /// Adds a row, whether or not it fits.
    pub fn row(&mut self, row: impl Into<String>) {
        let row = self.rows.push_mut(row.into());
        self.room = self.room.saturating_sub(length(row) + 1);
    }

    /// Adds the row if it fits.
    #[must_use]
    pub fn try_row(&mut self, row: &str) -> bool {
        let fits = length(row) < self.room;
        if fits {
            self.row(row);
        }
        fits
    }

    /// Adds a row for each item while they fit, and returns those items. The first is shortened if it must be, so that
    /// paging always moves on.
    pub fn fill<Item>(&mut self, items: impl IntoIterator<Item = Item>, row: impl Fn(&Item) -> String) -> Vec<Item> {
        let mut shown = vec![];
        for item in items {
            let row = row(&item);
            if !self.try_row(&row) {
                if !shown.is_empty() {
                    break;
                }
                self.row(shorten(&row, self.room));
            }
            shown.push(item);
        }
        shown
    }

    /// Fills one page of `items` from `offset` on, and says how to get the next. `left_out` words a count of items.
    pub fn page<Item>(
        &mut self,
        items: impl IntoIterator<Item = Item, IntoIter: ExactSizeIterator>,
        (offset, limit): (usize, usize),
        row: impl Fn(&Item) -> String,
        left_out: impl Fn(usize) -> String,
    ) -> Vec<Item> {
        let items = items.into_iter();
        let total = items.len();
        let shown = self.fill(items.skip(offset).take(limit), row);
        let next = offset + shown.len();
        if next < total {
            self.read_on(left_out(total - next), format!("offset={next}"));
        }
        shown
    }

    pub fn read_on(&mut self, summary: impl Display, request: impl Display) {
        self.next_page = Some(NextPage { summary: summary.to_string(), request: request.to_string() });
    }

    pub fn has_next_page(&self) -> bool {
        self.next_page.is_some()
    }

    /// Says what was skipped, or how the call was read.
    pub fn note(&mut self, note: impl Display) {
        self.notes.push(note.to_string());
    }

    pub fn notes(&mut self, notes: impl IntoIterator<Item: Display>) {
        notes.into_iter().for_each(|note| self.note(note));
    }

    /// The next page and the notes, for a result's `remarks`.
    pub fn remarks(&self) -> Vec<String> {
        let next_page = self.next_page.iter().map(|page| format!("{} Read on with {}", page.summary, page.request));
        next_page.chain(self.notes.iter().cloned()).collect()
    }

    /// The characters of its rows and remarks.
    pub fn length(&self) -> usize {
        self.lines().map(|line| length(&line) + 1).sum()
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.rows.iter().cloned().chain(self.remarks().into_iter().map(marked))
    }

    /// Changes each row, such as to put more under it.
    pub fn rows_mut(&mut self) -> &mut [String] {
        &mut self.rows
    }

    /// Adds all of `part` as rows, so that its notes stay beside what they are about.
    pub fn include<Part>(&mut self, part: Reply<Part>) -> Part {
        part.lines().for_each(|line| self.row(line));
        self.shown.extend(part.shown);
        self.images.extend(part.images);
        part.data
    }

    pub fn with<New>(self, data: New) -> Reply<New> {
        self.map(|_| data)
    }

    pub fn map<New>(self, convert: impl FnOnce(Data) -> New) -> Reply<New> {
        let Self { rows, next_page, notes, closing, shown, images, room, data } = self;
        Reply { rows, next_page, notes, closing, shown, images, room, data: convert(data) }
    }
}
