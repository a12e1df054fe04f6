//! Turns a reply into text within the reply limit.

use base::text::reply::{enforce_limit, length};

use super::parts::{Reply, marked};

/// Where not all fits, the rows are cut first, and then the notes. `notices` are about the server, and last.
pub fn render<Data>(reply: &Reply<Data>, notices: &[String], limit: usize) -> String {
    let lines = |lines: &mut dyn Iterator<Item = String>| lines.collect::<Vec<_>>().join("\n");

    let mut parts = [
        reply.rows.join("\n"),
        lines(&mut reply.remarks().iter().map(marked)),
        lines(&mut reply.closing.iter().chain(notices).map(marked)),
    ];
    let size = |part: &String| if part.is_empty() { 0 } else { length(part) + 1 };
    if parts.iter().map(size).sum::<usize>() > limit + 1 {
        let mut room = limit;
        // Each part, with the quarters of the remaining room that it may take.
        for (index, quarters) in [(2, 2), (1, 3), (0, 4)] {
            parts[index] = enforce_limit(std::mem::take(&mut parts[index]), room * quarters / 4);
            room = room.saturating_sub(size(&parts[index]));
        }
    }
    lines(&mut parts.into_iter().filter(|part| !part.is_empty()))
}

#[test]
fn any_reply_fits_and_keeps_its_closing_line() {
    let mut random = fastrand::Rng::with_seed(24);
    for _ in 0..300 {
        let mut lines = || (0..random.usize(..40)).map(|_| "x".repeat(random.usize(1..200))).collect::<Vec<_>>();
        let mut reply = Reply::of(lines().join("\n"));
        reply.notes(lines());
        reply.closing = Some("Undo id: u1.".to_owned());
        let limit = random.usize(500..8000);
        let text = render(&reply, &[], limit);
        assert!(length(&text) <= limit && text.ends_with("--- Undo id: u1."), "{text}");
    }
}
