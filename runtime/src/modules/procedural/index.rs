//! Productions filed under their constant tests, so that a cycle tries only those that could match.
//!
//! Each node of the tree looks at one slot of one buffer. Productions that want a constant there go down the
//! branch for that constant; the others go down `rest`, which every look-up follows as well.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::program::{Check, Operand};
use super::{Procedural, ProductionId};
use crate::buffer::BufferId;
use crate::chunk::Op;
use crate::{Session, Symbol, Value};

/// Up to this many branches are searched in turn, which beats hashing.
const FEW_BRANCHES: usize = 8;
/// The tree grows no deeper, so that neither building nor walking it can run out of stack.
const MAX_DEPTH: usize = 64;

type Site = (BufferId, Symbol);

#[derive(Clone, Debug)]
enum Node {
    Leaf(Vec<ProductionId>),
    Fork { site: Site, branches: Branches, rest: Option<Box<Node>> },
}

#[derive(Clone, Debug)]
enum Branches {
    Few(Vec<(u64, Node)>),
    Many(FxHashMap<u64, Node>),
}

/// The productions that could match, in order of definition.
pub(super) type Candidates = smallvec::SmallVec<[ProductionId; 32]>;

/// A production, with the constant tests that no node above has looked at.
type Wanting = (ProductionId, Vec<(Site, u64)>);

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    root: Option<Node>,
    /// For each production, the checks that the way to its leaf leaves open, and how many variables it has.
    remaining: Vec<(Box<[Check]>, usize)>,
}

/// The slot and the key that a check wants, if it wants a constant that no other value shares a key with.
fn constant(check: &Check) -> Option<(Site, u64)> {
    let Check::Compare(buffer, slot, Op::Equal, Operand::Constant(value)) = *check else { return None };
    let is_name = matches!(value, Value::Nil | Value::Symbol(_) | Value::Text(_));
    (is_name || value.number().is_some_and(|number| number.abs() < 1e15)).then(|| ((buffer, slot), value.key()))
}

/// A production's checks, less those that the index has made and those that a later check implies.
fn remaining(checks: &[Check], open: &[(Site, u64)]) -> Box<[Check]> {
    let is_made = |check: &Check| constant(check).is_some_and(|wanted| !open.contains(&wanted));
    let needs_chunk = |check: &Check, needed: BufferId| match *check {
        Check::Bind(buffer, ..) => buffer == needed,
        Check::Compare(buffer, _, op, wanted) => {
            let filled = op != Op::Not && !matches!(wanted, Operand::Constant(Value::Nil));
            buffer == needed && (filled || is_made(check))
        }
        _ => false,
    };
    let kept = checks.iter().enumerate().filter(|&(at, check)| match *check {
        Check::Full(buffer) => !checks[at..].iter().take_while(|it| !it.needs_lisp()).any(|it| needs_chunk(it, buffer)),
        _ => !is_made(check),
    });
    kept.map(|(_, check)| check.clone()).collect()
}

impl Index {
    pub fn build(procedural: &Procedural) -> Self {
        let mut left = vec![Default::default(); procedural.standings.len()];
        let wants = |id| (id, procedural.program(id).checks.iter().filter_map(constant).collect());
        let root = Node::build(procedural.ids().map(wants).collect(), 0, &mut |(id, open)| {
            let program = procedural.program(id);
            left[id.index()] = (remaining(&program.checks, &open), program.variables.len());
            id
        });
        Self { root: Some(root), remaining: left }
    }

    /// How many productions there were when it was built. Later ones must be tried one by one.
    #[inline]
    pub fn covers(&self) -> usize {
        self.remaining.len()
    }

    /// Finds the productions that could match, out of `count`.
    #[inline(always)]
    pub fn collect(&self, session: &Session, count: usize, found: &mut Candidates) {
        if let Some(root) = &self.root {
            root.collect(session, found);
        }
        if !found.is_sorted() {
            found.sort_unstable();
        }
        (self.covers()..count).for_each(|id| found.push(ProductionId(id as u32)));
    }

    /// What is left to check of a production that was found, and how many variables it has.
    #[inline(always)]
    pub fn remaining_checks<'a>(&'a self, procedural: &'a Procedural, id: ProductionId) -> (&'a [Check], usize) {
        match self.remaining.get(id.index()) {
            Some((checks, variables)) => (checks, *variables),
            None => (&procedural.program(id).checks, procedural.program(id).variables.len()),
        }
    }
}

impl Node {
    /// Files productions, and tells `arrive` of each as it reaches its leaf.
    fn build(productions: Vec<Wanting>, depth: usize, arrive: &mut dyn FnMut(Wanting) -> ProductionId) -> Self {
        let mut votes = IndexMap::<Site, usize, FxBuildHasher>::default();
        for &(site, _) in productions.iter().flat_map(|(_, wants)| wants) {
            *votes.entry(site).or_default() += 1;
        }
        let best = votes.into_iter().rev().max_by_key(|&(_, count)| count);
        let Some((site, _)) = best.filter(|&(_, count)| count > 1 && depth < MAX_DEPTH) else {
            return Self::Leaf(productions.into_iter().map(arrive).collect());
        };
        let (mut groups, mut others) = (IndexMap::<u64, Vec<_>, FxBuildHasher>::default(), Vec::new());
        for (id, mut wants) in productions {
            let key = wants.iter().position(|&(wanted, _)| wanted == site).map(|at| wants.remove(at).1);
            key.map_or(&mut others, |key| groups.entry(key).or_default()).push((id, wants));
        }
        let rest = (!others.is_empty()).then(|| Box::new(Self::build(others, depth + 1, arrive)));
        let branches = groups.into_iter().map(|(key, group)| (key, Self::build(group, depth + 1, arrive)));
        let few = branches.len() <= FEW_BRANCHES;
        let branches = if few { Branches::Few(branches.collect()) } else { Branches::Many(branches.collect()) };
        Self::Fork { site, branches, rest }
    }

    fn collect(&self, session: &Session, found: &mut Candidates) {
        let mut node = self;
        loop {
            let (site, branches, rest) = match node {
                Self::Leaf(productions) => return productions.iter().for_each(|&id| found.push(id)),
                Self::Fork { site, branches, rest } => (site, branches, rest),
            };
            let branch = session.buffer_chunk(site.0).and_then(|chunk| {
                let key = chunk.slots.place(site.1).key();
                match branches {
                    Branches::Few(few) => few.iter().find(|it| it.0 == key).map(|it| &it.1),
                    Branches::Many(many) => many.get(&key),
                }
            });
            node = match (branch, rest.as_deref()) {
                (Some(branch), Some(rest)) => {
                    branch.collect(session, found);
                    rest
                }
                (Some(only), None) | (None, Some(only)) => only,
                (None, None) => return,
            };
        }
    }
}
