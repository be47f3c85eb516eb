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
use crate::{Session, Shared, Symbol};

/// Up to this many branches are searched in turn, which beats hashing.
const FEW_BRANCHES: usize = 8;
/// The tree grows no deeper, so that neither building nor walking it can run out of stack.
const MAX_DEPTH: usize = 64;

type Site = (BufferId, Symbol);

#[derive(Clone, Debug)]
enum Node {
    Leaf(Vec<ProductionId>),
    Few { site: Site, branches: Vec<(u64, Node)>, rest: Option<Box<Node>> },
    Many { site: Site, branches: FxHashMap<u64, Node>, rest: Option<Box<Node>> },
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    root: Option<Shared<Node>>,
    covers: usize,
}

impl Index {
    pub fn build(procedural: &Procedural) -> Self {
        let wants = |id| {
            let constant = |check: &Check| match *check {
                Check::Compare(buffer, slot, Op::Equal, Operand::Constant(value)) => {
                    Some(((buffer, slot), value.key()))
                }
                _ => None,
            };
            (id, procedural.program(id).checks.iter().filter_map(constant).collect())
        };
        let root = Node::build(procedural.ids().map(wants).collect(), 0);
        Self { root: Some(Shared::new(root)), covers: procedural.standings.len() }
    }

    /// How many productions there were when it was built. Later ones must be tried one by one.
    #[inline]
    pub fn covers(&self) -> usize {
        self.covers
    }

    /// Adds the productions that could match to `found`, in no useful order.
    #[inline]
    pub fn collect(&self, session: &Session, found: &mut Vec<ProductionId>) {
        if let Some(root) = &self.root {
            root.collect(session, found);
        }
    }
}

impl Node {
    /// Files productions, each with the constant tests that no node above has looked at.
    fn build(productions: Vec<(ProductionId, Vec<(Site, u64)>)>, depth: usize) -> Self {
        let mut votes = IndexMap::<Site, usize, FxBuildHasher>::default();
        for &(site, _) in productions.iter().flat_map(|(_, wants)| wants) {
            *votes.entry(site).or_default() += 1;
        }
        let best = votes.into_iter().rev().max_by_key(|&(_, count)| count);
        let Some((site, _)) = best.filter(|&(_, count)| count > 1 && productions.len() > 2 && depth < MAX_DEPTH) else {
            return Self::Leaf(productions.into_iter().map(|(id, _)| id).collect());
        };
        let (mut groups, mut others) = (IndexMap::<u64, Vec<_>, FxBuildHasher>::default(), Vec::new());
        for (id, mut wants) in productions {
            let key = wants.extract_if(.., |(wanted, _)| *wanted == site).last().map(|(_, key)| key);
            key.map_or(&mut others, |key| groups.entry(key).or_default()).push((id, wants));
        }
        let rest = (!others.is_empty()).then(|| Box::new(Self::build(others, depth + 1)));
        let branches = groups.into_iter().map(|(key, group)| (key, Self::build(group, depth + 1)));
        match branches.len() {
            ..=FEW_BRANCHES => Self::Few { site, branches: branches.collect(), rest },
            _ => Self::Many { site, branches: branches.collect(), rest },
        }
    }

    fn collect(&self, session: &Session, found: &mut Vec<ProductionId>) {
        let key = |(buffer, slot): Site| session.buffer_chunk(buffer).map(|chunk| chunk.get(slot).key());
        let mut node = self;
        loop {
            let (branch, rest) = match node {
                Self::Leaf(productions) => return productions.iter().for_each(|&id| found.push(id)),
                Self::Few { site, branches, rest } => {
                    (key(*site).and_then(|key| branches.iter().find(|it| it.0 == key)).map(|it| &it.1), rest)
                }
                Self::Many { site, branches, rest } => (key(*site).and_then(|key| branches.get(&key)), rest),
            };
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
