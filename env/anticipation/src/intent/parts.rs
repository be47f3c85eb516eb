//! Who moves with whom, and who plays which part in a group.

use petgraph::unionfind::UnionFind;

use crate::geometry::{Point, Vector};

/// Casting a group takes the square of its size for each leader, and no more leaders are tried than add up to this.
const MAX_PAIRS: usize = 1 << 24;

/// Butler's algorithm 3: the groups that chains of `linked` pairs make of `count` units, each in ascending order.
pub fn groups(count: usize, linked: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::new(count);
    for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| linked(a, b)) {
        sets.union(a, b);
    }
    by_label(sets.into_labeling())
}

/// The indices that share each label, in order of their first.
pub(super) fn by_label(labels: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut members = indexmap::IndexMap::<usize, Vec<usize>>::new();
    labels.into_iter().enumerate().for_each(|(index, label)| members.entry(label).or_default().push(index));
    members.into_values().collect()
}

/// With each unit as the leader in turn, which unit fills each station: the likeliest casting first.
///
/// `stations` are offsets from the leader, who has the first, and there is one for each position. Each casting
/// comes with the sum of squared distances from the units to their stations. No swap of two followers lowers it.
/// Of more than 256 units, only those nearest to where the formation's centre would put its leader are tried.
pub fn castings(positions: &[Point], stations: &[Vector]) -> Vec<(f64, Vec<usize>)> {
    let count = positions.len().min(stations.len());
    let with_leader = |leader: usize| {
        let cost = |rank: usize, unit: usize| (positions[unit] - positions[leader] - stations[rank]).norm_squared();
        let mut order: Vec<_> = (0..count).collect();
        order.swap(0, leader);
        for rank in 1..count {
            let nearest = (rank..count).min_by(|a, b| cost(rank, order[*a]).total_cmp(&cost(rank, order[*b])));
            order.swap(rank, nearest.unwrap_or(rank));
        }
        let mut improved = true;
        while std::mem::take(&mut improved) {
            for (a, b) in (1..count).flat_map(|a| (1..a).map(move |b| (a, b))) {
                if cost(a, order[b]) + cost(b, order[a]) < (cost(a, order[a]) + cost(b, order[b])) * (1.0 - 1e-9) {
                    order.swap(a, b);
                    improved = true;
                }
            }
        }
        (order.iter().enumerate().map(|(rank, unit)| cost(rank, *unit)).sum(), order)
    };
    let mut leaders: Vec<_> = (0..count).collect();
    if count.saturating_pow(3) > MAX_PAIRS {
        let head = (0..count).map(|index| positions[index].coords - stations[index]).sum::<Vector>() / count as f64;
        let gap = |unit: &usize| (positions[*unit].coords - head).norm_squared();
        leaders.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        leaders.truncate((MAX_PAIRS / count / count).max(1));
    }
    let mut all: Vec<(f64, _)> = leaders.into_iter().map(with_leader).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all
}
