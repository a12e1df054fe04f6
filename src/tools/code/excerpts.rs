//! Lays definitions out in one reply: as many whole ones as fit, and the start of those that do not.

use std::collections::{HashMap, HashSet};

use base::text::lines::Lines;
use base::text::reply::{header, leading_lines, length, listed, prefix};
use index::search::definitions::{Definition, Definitions};
use index::source::Source;
use schemars::JsonSchema;
use serde::Serialize;
use syntax::optimize::optimize;
use syntax::outline::{Kind, Symbol};

use crate::reply::{Reply, marked};
use crate::session::call::Call;
use crate::session::shown::Shown;
use crate::session::views::LineRange;

/// A start shorter than this is not worth showing.
const MIN_PART_CHARACTERS: usize = 200;
/// Of a definition that is cut, and whose members are listed.
const MAX_START_CHARACTERS: usize = 5000;
/// For the remark that says how to read on.
const CUT_REMARK_CHARACTERS: usize = 90;

#[derive(Serialize, JsonSchema)]
pub struct Excerpt {
    name: String,
    /// With its owners, as in Class.method
    qualified_name: String,
    kind: Kind,
    path: String,
    start_line: usize,
    end_line: usize,
    /// The definition's lines, as far as the reply limit allows
    code: String,
    /// Whether `code` is all of it
    complete: bool,
}

struct Block<'a> {
    excerpt: Excerpt,
    remarks: Vec<String>,
    definition: &'a Definition,
    is_best: bool,
    /// The characters that it may take, once decided.
    allowance: Option<usize>,
}

impl<'a> Block<'a> {
    fn new(definition: &'a Definition, lines: &Lines, is_best: bool, is_optimized: bool, room: usize) -> Self {
        let (source, symbol) = (&definition.source, definition.symbol());
        let (start_line, end_line) = lines.numbers_of(&symbol.full());
        let mut remarks = vec![];
        let shares_a_long_line = lines.start(end_line + 1) - lines.start(start_line) > symbol.full().len() + room / 2;
        let code = if shares_a_long_line {
            remarks.push("Only the definition is shown: it shares a very long line with other code.".to_owned());
            source.text[symbol.full()].to_owned()
        } else if is_optimized {
            optimize(&source.outline, lines, start_line, end_line)
        } else {
            lines.joined(start_line, end_line)
        };
        if let Some(parent) = symbol.parent.map(|parent| &source.outline.symbols[parent]) {
            let (first, last) = lines.numbers_of(&parent.full());
            remarks.push(format!("In {} {first}-{last}", source.outline.qualified_name(parent)));
        }
        remarks.extend(
            symbol
                .is_doubtful
                .then(|| format!("The range of {} may be wrong: the code there does not parse.", symbol.name)),
        );
        // C's macros trip its grammar in many a sound function, so there the remark would be noise.
        remarks.extend(
            source
                .caveat(lines, start_line, end_line)
                .filter(|_| !source.language.has_preprocessor && !symbol.is_doubtful),
        );
        let excerpt = Excerpt {
            name: symbol.name.clone(),
            qualified_name: source.outline.qualified_name(symbol),
            kind: symbol.kind,
            path: source.path.to_string(),
            start_line,
            end_line,
            complete: prefix(&code, room).len() == code.len(),
            code: prefix(&code, room).to_owned(),
        };
        Self { excerpt, remarks, definition, is_best, allowance: None }
    }

    /// The last line of each definition directly inside it, and its name with its lines.
    fn members(&self, call: &Call) -> Vec<(usize, String)> {
        let (source, symbol) = (&self.definition.source, self.definition.symbol());
        // The search's own outline may have only the parts that hold the name.
        let Ok(outline) = call.workspace().index.outline(source.language, &source.text, None, &call.deadline) else {
            return vec![];
        };
        let (lines, own) =
            (Lines::new(&source.text), outline.symbols.iter().position(|it| it.name_span == symbol.name_span));
        let member = |it: &Symbol| {
            let (first, last) = lines.numbers_of(&it.full());
            (last, format!("{} {first}-{last}", it.name))
        };
        outline.symbols.iter().filter(|it| own.is_some() && it.parent == own && !it.is_minor).map(member).collect()
    }

    fn overhead(&self) -> usize {
        length(&self.excerpt.path) + 28 + self.remarks.iter().map(|remark| length(remark) + 5).sum::<usize>()
    }

    fn size(&self) -> usize {
        self.overhead() + length(&self.excerpt.code)
    }
}

/// `after` follows the definitions, and takes its room from theirs.
pub fn render(
    call: &Call,
    found: &[Definitions],
    is_optimized: bool,
    after: &str,
    remarks: &[String],
) -> Reply<Vec<Excerpt>> {
    let mut reply = Reply::new(call);
    let room = reply
        .room()
        .saturating_sub(remarks.iter().skip(2).map(|remark| length(remark) + 5).sum())
        .max(reply.room() / 2);
    let room = room.saturating_sub(length(after)).max(room / 4);
    let mut blocks: Vec<Block> = vec![];
    let mut shown = HashSet::new();
    for definitions in found {
        for (file_index, of_one_file) in
            definitions.best.chunk_by(|left, right| left.source.path == right.source.path).enumerate()
        {
            let source = &of_one_file[0].source;
            let lines = Lines::new(&source.text);
            for (index, definition) in of_one_file.iter().enumerate() {
                if shown.insert((&definition.source.path, definition.symbol().full())) {
                    blocks.push(Block::new(definition, &lines, file_index + index == 0, is_optimized, room));
                }
            }
        }
    }
    share(&mut blocks, room);

    let (mut left_out, mut shown_lines) = (vec![], HashMap::<String, Vec<_>>::new());
    for block in &mut blocks {
        let (overhead, is_whole) = (block.overhead(), block.allowance >= Some(block.size()));
        let members = if is_whole || block.allowance.is_none() { vec![] } else { block.members(call) };
        let Block { excerpt, remarks, .. } = block;
        let Excerpt { path, start_line, end_line, code, .. } = excerpt;
        let Some(allowance) = block.allowance else {
            left_out.push(format!("{path}:{start_line}-{end_line}"));
            (excerpt.code, excerpt.complete) = (String::new(), false);
            continue;
        };
        if !is_whole {
            let room = allowance.saturating_sub(overhead + CUT_REMARK_CHARACTERS + length(path));
            // With its members listed, a short start says as much as a long one.
            let listing_room = members.iter().map(|(_, member)| length(member) + 2).sum::<usize>().min(room * 3 / 4);
            let code_room = if members.len() > 1 && !is_optimized {
                (room - listing_room).saturating_sub(30).min(MAX_START_CHARACTERS)
            } else {
                room
            };
            let mut kept = leading_lines(code, code_room).len();
            // It stops between two members, and not inside one.
            let last_line = *start_line + code[..kept].matches('\n').count();
            if let Some((end, _)) = members.iter().rfind(|(end, _)| *end <= last_line && code_room < room) {
                kept = code[..kept].match_indices('\n').nth(end - *start_line).map_or(kept, |(at, _)| at);
            }
            let last_line = *start_line + code[..kept].matches('\n').count();
            let rest: Vec<_> = members
                .iter()
                .filter(|(end, _)| *end > last_line && code_room < room)
                .map(|(_, member)| member)
                .collect();
            if !rest.is_empty() {
                let mut used = 0;
                let fitting = rest.iter().take_while(|member| {
                    used += length(member) + 2;
                    used <= listing_room
                });
                remarks.push(format!("Its other members: {}", listed(&rest, fitting.count())));
            }
            let ends_a_line = code.split_off(kept).starts_with('\n');
            remarks.push(match is_optimized {
                true => format!(
                    "Cut at the reply limit. Read on with read_file {path}, or list its members with structure."
                ),
                false => {
                    let next = *start_line + code.matches('\n').count() + usize::from(ends_a_line);
                    format!(
                        "Cut at the reply limit. Read on with read_file {path} offset={next} length={}",
                        (*end_line + 1).saturating_sub(next).max(1)
                    )
                }
            });
            excerpt.complete = false;
        }
        let last_shown =
            if is_whole { excerpt.end_line } else { excerpt.start_line + excerpt.code.matches('\n').count() };
        shown_lines.entry(excerpt.path.clone()).or_default().push(excerpt.start_line..=last_shown);
        reply.row(header(excerpt.start_line, excerpt.end_line, &excerpt.path));
        reply.row(&excerpt.code);
        remarks.iter().for_each(|remark| reply.row(marked(remark)));
    }
    if !left_out.is_empty() {
        reply.row(marked(format!("No room for {}. Ask for fewer at a time.", listed(left_out, 8))));
    }
    let sources = found.iter().flat_map(|definitions| &definitions.best).map(|definition| &definition.source);
    for source in sources {
        if let Some(lines) = shown_lines.remove(source.path.shown()) {
            let (whole, abridged) = if is_optimized { kept_by_optimizing(source, &lines) } else { (lines, vec![]) };
            reply.shown.push(Shown::of(&source.path, &source.text).whole(whole).abridged(abridged));
        }
    }
    if !after.is_empty() {
        reply.row(after);
    }
    reply.notes(remarks);
    reply.with(blocks.into_iter().map(|block| block.excerpt).collect())
}

/// Of the lines in `ranges`: those that `optimize` shows whole, and those that it drops or shortens.
fn kept_by_optimizing(source: &Source, ranges: &[LineRange]) -> (Vec<LineRange>, Vec<LineRange>) {
    let (lines, mut whole, mut abridged) = (Lines::new(&source.text), vec![], vec![]);
    for range in ranges {
        let shown = optimize(&source.outline, &lines, *range.start(), *range.end());
        let shown: HashSet<_> = shown.lines().map(str::trim).collect();
        for number in range.clone() {
            if shown.contains(lines.line(number).trim()) { &mut whole } else { &mut abridged }.push(number..=number);
        }
    }
    (whole, abridged)
}

/// Each name's best definition comes first: whole if it fits, or else with a share of the room kept for it.
fn share(blocks: &mut [Block], mut room: usize) {
    let take_whole = |block: &mut Block, room: &mut usize, kept: usize| {
        if block.excerpt.complete && block.size() + kept <= *room {
            *room -= block.size();
            block.allowance = Some(block.size());
        }
    };
    blocks.iter_mut().filter(|block| block.is_best).for_each(|block| take_whole(block, &mut room, 0));
    let cut = blocks.iter().filter(|block| block.is_best && block.allowance.is_none()).count();
    let kept = if cut > 0 { room / 4 } else { 0 };
    blocks.iter_mut().filter(|block| !block.is_best).for_each(|block| take_whole(block, &mut room, kept));

    let waiting = blocks.iter().filter(|block| block.allowance.is_none()).count();
    let parts = if cut > 0 { cut } else { waiting }
        .min(room / (MIN_PART_CHARACTERS + CUT_REMARK_CHARACTERS))
        .max(usize::from(cut > 0));
    for block in blocks.iter_mut().filter(|block| block.allowance.is_none() && (block.is_best || cut == 0)).take(parts)
    {
        block.allowance = Some((room / parts).min(block.size() - usize::from(!block.excerpt.complete)));
    }
}
