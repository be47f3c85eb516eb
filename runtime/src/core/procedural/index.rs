//! Productions filed under their constant tests, so that a cycle tries only those that could match.
//!
//! Each fork of the tree looks at one slot of one buffer. Productions that want a constant there go down the
//! branch for that constant, and the others are tried after that branch, whichever it was. The tree is laid out as
//! a list in which every node says where to go on, so walking it needs no stack.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::matching::View;
use super::operand::Operand;
use super::program::Check;
use super::{Procedural, ProductionId};
use crate::core::buffer::BufferId;
use crate::core::chunk::Op;
use crate::lisp::{Symbol, Value};

/// Up to this many branches are searched in turn: the processor guesses the way, where a table makes it wait.
const FEW_BRANCHES: usize = 6;
/// The tree grows no deeper, so that building it cannot run out of stack.
const MAX_DEPTH: usize = 64;

type Site = (BufferId, Symbol);

/// A node's place in the list.
type Link = u32;

/// Where the walk ends.
const END: Link = Link::MAX;

const NO_BUFFER: BufferId = BufferId(u8::MAX);

#[derive(Clone, Debug)]
#[repr(u8)]
enum Node {
    /// A production, with the checks that the way to it leaves open.
    Leaf {
        /// The buffer whose being empty fails its first check, or else [`NO_BUFFER`].
        needs: BufferId,
        variables: u16,
        id: ProductionId,
        next: Link,
        /// Where to go on if it is empty: past the productions that follow and need it too.
        past: Link,
        checks: Box<[Check]>,
    },
    Few {
        buffer: BufferId,
        otherwise: Link,
        slot: Symbol,
        branches: Box<[(u64, Link)]>,
    },
    Many {
        buffer: BufferId,
        otherwise: Link,
        slot: Symbol,
        branches: Branches,
    },
}

/// Where each constant leads: a table with linear probing. The next cycle waits for the answer, and a general map
/// takes twice as many steps to give it.
#[derive(Clone, Debug)]
struct Branches(Box<[(u64, Link)]>);

impl Branches {
    fn new(branches: Vec<(u64, Link)>) -> Self {
        let mut table = Self(vec![(0, END); (2 * branches.len()).next_power_of_two()].into());
        for (key, link) in branches {
            let free = table.place(key);
            table.0[free] = (key, link);
        }
        table
    }

    /// Where a key is, or else would go.
    #[inline(always)]
    fn place(&self, key: u64) -> usize {
        // Each half is the golden ratio, which spreads evenly both numbers and names that count up.
        let mixed = key.wrapping_mul(0x9e37_79b9_9e37_79b9);
        let mut at = ((u128::from(mixed) * self.0.len() as u128) >> 64) as usize;
        while self.0[at].0 != key && self.0[at].1 != END {
            at = (at + 1) & (self.0.len() - 1);
        }
        at
    }
}

/// A production, with the constant tests that no fork above has looked at.
type Wanting = (ProductionId, Vec<(Site, u64)>);

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    nodes: Vec<Node>,
    root: Link,
    /// How many productions there were when it was built. Later ones must be tried one by one.
    pub covers: usize,
}

/// The slot and the key that a check wants, if it wants a constant that no other value shares a key with.
fn constant(check: &Check) -> Option<(Site, u64)> {
    let Check::Compare(buffer, op, slot, Operand::Constant(value)) = *check else { return None };
    let is_name = matches!(value, Value::Nil | Value::Symbol(_) | Value::Text(_));
    let is_exact = is_name || value.number().is_some_and(|number| number.abs() < 1e15);
    (op == Op::Equal && is_exact).then(|| ((buffer, slot), value.key()))
}

/// The buffer that must hold a chunk for a check to pass, if there is one.
fn needed_buffer(check: &Check) -> Option<BufferId> {
    match *check {
        Check::Compare(_, Op::Not, ..) | Check::Compare(.., Operand::Constant(Value::Nil)) => None,
        Check::Compare(buffer, ..) | Check::Bind(buffer, ..) => Some(buffer),
        _ => None,
    }
}

/// A production's checks, less those that the index has made and those that a later check implies. Tests for a
/// constant fail most often, so they come first.
fn remaining(checks: &[Check], open: &[(Site, u64)]) -> Box<[Check]> {
    let is_made = |check: &Check| constant(check).is_some_and(|wanted| !open.contains(&wanted));
    let needs_chunk = |check: &Check, buffer: BufferId| needed_buffer(check) == Some(buffer);
    let kept = checks.iter().enumerate().filter(|&(at, check)| match *check {
        Check::Full(buffer) => !checks[at..].iter().take_while(|it| !it.needs_lisp()).any(|it| needs_chunk(it, buffer)),
        _ => !is_made(check),
    });
    let mut kept: Box<[Check]> = kept.map(|(_, check)| check.clone()).collect();
    let before_lisp = kept.iter().take_while(|check| !check.needs_lisp()).count();
    kept[..before_lisp].sort_by_key(|check| constant(check).is_none());
    kept
}

impl Index {
    pub fn build(procedural: &Procedural) -> Self {
        let mut index = Self { nodes: Vec::new(), root: END, covers: procedural.parameters.len() };
        let wants = |id| (id, procedural.program(id).before_searches().iter().filter_map(constant).collect());
        index.root = index.file(procedural, procedural.ids().map(wants).collect(), 0, END);
        index
    }

    fn add(&mut self, node: Node) -> Link {
        self.nodes.push(node);
        self.nodes.len() as Link - 1
    }

    /// Adds the nodes that try these productions and then go on to `next`, and gives the first of them.
    fn file(&mut self, procedural: &Procedural, productions: Vec<Wanting>, depth: usize, next: Link) -> Link {
        let mut votes = IndexMap::<Site, usize, FxBuildHasher>::default();
        for &(site, _) in productions.iter().flat_map(|(_, wants)| wants) {
            *votes.entry(site).or_default() += 1;
        }
        let best = votes.into_iter().rev().max_by_key(|&(_, count)| count);
        let Some((site, _)) = best.filter(|&(_, count)| count > 1 && depth < MAX_DEPTH) else {
            return productions.into_iter().rfold(next, |next, (id, open)| {
                let program = procedural.program(id);
                let checks = remaining(&program.checks, &open);
                let needs = checks.first().and_then(needed_buffer).unwrap_or(NO_BUFFER);
                let past = match self.nodes.get(next as usize) {
                    Some(&Node::Leaf { needs: also, past, .. }) if also == needs && needs != NO_BUFFER => past,
                    _ => next,
                };
                self.add(Node::Leaf { needs, variables: program.variable_count(), id, next, past, checks })
            });
        };
        let (mut groups, mut others) = (IndexMap::<u64, Vec<_>, FxBuildHasher>::default(), Vec::new());
        for (id, mut wants) in productions {
            let key = wants.iter().position(|&(wanted, _)| wanted == site).map(|at| wants.remove(at).1);
            key.map_or(&mut others, |key| groups.entry(key).or_default()).push((id, wants));
        }
        let ((buffer, slot), otherwise) = (site, self.file(procedural, others, depth + 1, next));
        let branches = groups.into_iter().map(|(key, group)| (key, self.file(procedural, group, depth + 1, otherwise)));
        let branches: Vec<_> = branches.collect();
        self.add(match branches.len() <= FEW_BRANCHES {
            true => Node::Few { buffer, otherwise, slot, branches: branches.into() },
            false => Node::Many { buffer, otherwise, slot, branches: Branches::new(branches) },
        })
    }

    /// Offers each production that could match, with what is left to check and how many variables it has. They come
    /// in order of definition only within a branch.
    #[inline(always)]
    pub fn offer<'s>(&self, view: &mut View<'s>, mut take: impl FnMut(&mut View<'s>, ProductionId, &[Check], u16)) {
        let mut at = self.root;
        while let Some(node) = self.nodes.get(at as usize) {
            at = match node {
                Node::Leaf { needs, past, next, .. } if past != next && view.slots(*needs).is_empty() => *past,
                Node::Leaf { variables, id, next, checks, .. } => {
                    take(view, *id, checks, *variables);
                    *next
                }
                Node::Few { buffer, otherwise, slot, branches } => {
                    let key = view.slot(*buffer, *slot).key_in_place();
                    branches.iter().find(|branch| branch.0 == key).map_or(*otherwise, |branch| branch.1)
                }
                Node::Many { buffer, otherwise, slot, branches } => {
                    let (_, branch) = branches.0[branches.place(view.slot(*buffer, *slot).key_in_place())];
                    if branch == END { *otherwise } else { branch }
                }
            };
        }
    }
}
