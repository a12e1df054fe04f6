//! The order in which a person reads a slide's shapes: down the slide, and a column at a time.

/// Where a shape starts and ends, across the slide and down it.
pub type Area = [(i64, i64); 2];

const ACROSS: usize = 0;
const DOWN: usize = 1;

/// Parts the shapes wherever a line along the other axis would cross none. Boxes that only just overlap count as apart.
fn split<Shape: Copy>(shapes: &[(Area, Shape)], axis: usize) -> Vec<Vec<(Area, Shape)>> {
    let core = |area: &Area| {
        let (start, end) = area[axis];
        (start + (end - start) / 10, end - (end - start) / 10)
    };
    let mut shapes = shapes.to_vec();
    shapes.sort_by_key(|(area, _)| core(area).0);
    let (mut groups, mut reached) = (Vec::<Vec<_>>::new(), i64::MIN);
    for shape in shapes {
        let (start, end) = core(&shape.0);
        match groups.last_mut() {
            Some(group) if start <= reached => group.push(shape),
            _ => groups.push(vec![shape]),
        }
        reached = reached.max(end);
    }
    groups
}

pub fn in_reading_order<Shape: Copy>(shapes: &[(Area, Shape)]) -> Vec<Shape> {
    let (bands, mut ordered) = (split(shapes, DOWN), vec![]);
    let mut rest = &bands[..];
    while !rest.is_empty() {
        // The bands that share columns, as headings do with the text under them.
        let has_columns = |count: &usize| split(&rest[..*count].concat(), ACROSS).len() > 1;
        let (block, later) = rest.split_at((1..=rest.len()).take_while(has_columns).last().unwrap_or(1));
        let columns = split(&block.concat(), ACROSS);
        let is_table = block.len() > columns.len() && block.iter().all(|band| band.len() == columns.len());
        if columns.len() > 1 {
            let groups = if is_table { block } else { &columns };
            ordered.extend(groups.iter().flat_map(|group| in_reading_order(group)));
        } else if bands.len() > 1 {
            ordered.extend(in_reading_order(&block[0]));
        } else {
            // They overlap. The largest is most often a background, and the rest may part without it.
            let mut shapes = block[0].clone();
            let size = |[across, down]: Area| i128::from(across.1 - across.0) * i128::from(down.1 - down.0);
            let largest =
                (0..shapes.len()).rev().max_by_key(|index| size(shapes[*index].0)).map(|index| shapes.remove(index));
            let is_below =
                largest.is_some_and(|(area, _)| shapes.iter().all(|(other, _)| other[DOWN].0 < area[DOWN].0));
            let others = in_reading_order(&shapes);
            let largest = Vec::from_iter(largest.map(|(_, shape)| shape));
            ordered.extend(if is_below { [others, largest] } else { [largest, others] }.concat());
        }
        rest = later;
    }
    ordered
}

#[test]
fn columns_are_read_whole_and_tables_by_their_rows() {
    let order = |shapes: &[(i64, i64, i64, char)]| {
        let placed: Vec<_> = shapes.iter().map(|&(x, y, width, name)| ([(x, x + width), (y, y + 10)], name)).collect();
        in_reading_order(&placed).into_iter().collect::<String>()
    };
    assert_eq!(
        order(&[
            (50, 20, 40, 'd'),
            (0, 40, 40, 'c'),
            (0, 0, 90, 'a'),
            (50, 40, 40, 'e'),
            (0, 20, 40, 'b'),
            (0, 60, 90, 'f')
        ]),
        "abcdef"
    );
    assert_eq!(
        order(&[(0, 0, 9, 'a'), (0, 20, 9, 'c'), (0, 40, 9, 'e'), (20, 0, 9, 'b'), (20, 20, 9, 'd'), (20, 40, 9, 'f')]),
        "abcdef"
    );
}
