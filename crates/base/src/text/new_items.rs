//! Tells the errors that an edit has caused from those that were there before it.

/// Those of `now` that pair off with none of `before`. Each likeness is tried in turn, the strictest first, and an old
/// item accounts for one new one.
pub fn new_items<Item>(
    mut now: Vec<Item>,
    mut before: Vec<Item>,
    likenesses: &[fn(&Item, &Item) -> bool],
) -> Vec<Item> {
    for is_like in likenesses {
        now.retain(|new| before.iter().position(|old| is_like(new, old)).map(|at| before.swap_remove(at)).is_none());
    }
    now
}
