//! Which records must go for the rest to fit.

/// `sizes` are oldest first. Returns the indexes to drop: the oldest, less any whose going is not needed.
pub fn to_drop(sizes: &[u64], room: u64) -> Vec<usize> {
    let (mut kept, mut count) = (sizes.iter().sum::<u64>(), 0);
    while kept > room {
        (kept, count) = (kept - sizes[count], count + 1);
    }
    let mut candidates: Vec<usize> = (0..count).rev().collect();
    // The smallest are spared first, so that a record of a move never pays for a large one.
    candidates.sort_by_key(|index| sizes[*index].max(1).ilog2());
    candidates.retain(|index| {
        let fits = kept + sizes[*index] <= room;
        kept += if fits { sizes[*index] } else { 0 };
        !fits
    });
    candidates.sort_unstable();
    candidates
}

#[test]
fn what_stays_fits_and_each_dropped_record_had_to_go() {
    let mut random = fastrand::Rng::with_seed(23);
    for _ in 0..500 {
        let sizes: Vec<u64> = (0..random.usize(..30)).map(|_| 1 << random.u32(..20)).collect();
        let room = random.u64(..1 << 20);
        let dropped = to_drop(&sizes, room);
        let kept = sizes.iter().sum::<u64>() - dropped.iter().map(|index| sizes[*index]).sum::<u64>();
        assert!(kept <= room && dropped.iter().all(|index| kept + sizes[*index] > room), "{sizes:?} in {room}");
    }
    assert_eq!(to_drop(&[1, 1, 100, 1, 100], 150), [2]);
}
