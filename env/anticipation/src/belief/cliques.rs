//! One step of abstraction: grouping a level's nodes into cliques, and finding the borders between the groups.
//!
//! Invariant: a group is connected by ways that carry probability, and has at least two members. So every level
//! has at most half the nodes of the one below.

use super::ground::Border;
use crate::geometry::{Point, between};

/// Marks the absence of a node.
pub(super) const NONE: u32 = u32::MAX;
/// The most members of a clique.
const CLIQUE: usize = 4;

/// Lists of items, one for each of a run of keys, stored end to end.
#[derive(Clone, Debug)]
pub(super) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Sorts `entries` into `keys` lists, keeping their order.
    pub fn new(keys: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0; keys + 1];
        entries.clone().for_each(|(key, _)| starts[key as usize + 1] += 1);
        (0..keys).for_each(|key| starts[key + 1] += starts[key]);
        let mut items = vec![T::default(); starts[keys] as usize];
        let mut next = starts.clone();
        entries.for_each(|(key, item)| {
            items[next[key as usize] as usize] = item;
            next[key as usize] += 1;
        });
        Self { starts, items }
    }

    /// Adds another's lists after these.
    pub fn append(&mut self, other: Self) {
        let offset = self.items.len() as u32;
        self.starts.extend(other.starts[1..].iter().map(|start| start + offset));
        self.items.extend(other.items);
    }

    pub fn of(&self, key: u32) -> &[T] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

/// The group of each node, and the number of groups. A node with no way out is in none.
pub(super) fn group(centres: &[Point], borders: &[Border]) -> (Vec<u32>, usize) {
    let both_ways =
        borders.iter().flat_map(|&Border { ends: [a, b], face, .. }| [(a, (b, face > 0.0)), (b, (a, face > 0.0))]);
    let neighbours = Lists::new(centres.len(), both_ways);
    let mut groups = vec![NONE; centres.len()];
    let mut sizes = Vec::new();
    let (mut free, mut clique) = (Vec::new(), Vec::new());
    for node in 0..centres.len() as u32 {
        if groups[node as usize] != NONE {
            continue;
        }
        let apart = |other: u32| (centres[other as usize] - centres[node as usize]).norm_squared();
        free.clear();
        free.extend(
            neighbours.of(node).iter().map(|&(other, _)| other).filter(|&other| groups[other as usize] == NONE),
        );
        free.sort_by(|&a, &b| apart(a).total_cmp(&apart(b)));
        clique.clear();
        clique.push(node);
        for &other in &free {
            let around = neighbours.of(other);
            let touches_all = clique.iter().all(|member| around.iter().any(|(next, _)| next == member));
            if clique.len() < CLIQUE && touches_all && around.iter().any(|(next, open)| *open && clique.contains(next))
            {
                clique.push(other);
            }
        }
        if clique.len() > 1 {
            clique.iter().for_each(|&member| groups[member as usize] = sizes.len() as u32);
            sizes.push(clique.len());
        }
    }
    // A node left over joins the smallest group beside it.
    for node in 0..centres.len() {
        if groups[node] == NONE {
            let beside =
                neighbours.of(node as u32).iter().filter(|(_, open)| *open).map(|&(next, _)| groups[next as usize]);
            if let Some(group) = beside.filter(|&group| group != NONE).min_by_key(|&group| sizes[group as usize]) {
                groups[node] = group;
                sizes[group as usize] += 1;
            }
        }
    }
    (groups, sizes.len())
}

/// The borders between groups: one for each pair that meets, summing the borders between their members.
pub(super) fn merge(borders: &[Border], groups: &[u32], count: usize) -> Vec<Border> {
    let crossing = borders.iter().enumerate().filter_map(|(index, border)| {
        let [a, b] = border.ends.map(|end| groups[end as usize]);
        (a != b && a.max(b) != NONE).then_some((a.min(b), (a.max(b), index as u32)))
    });
    let by_group = Lists::new(count, crossing);
    let mut merged: Vec<Border> = Vec::new();
    for group in 0..count as u32 {
        let first = merged.len();
        for &(other, index) in by_group.of(group) {
            let border = borders[index as usize];
            match merged[first..].iter_mut().find(|sum| sum.ends[1] == other) {
                None => merged.push(Border { ends: [group, other], ..border }),
                Some(sum) if border.face > 0.0 => {
                    sum.face += border.face;
                    let share = border.face / sum.face;
                    sum.portal = between(sum.portal, border.portal, share.into());
                    sum.length += (border.length - sum.length) * share;
                }
                Some(_) => {}
            }
        }
    }
    merged
}
