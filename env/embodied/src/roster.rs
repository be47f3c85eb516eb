//! Who is who, by the symbols that rule files use.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use mindfield_runtime::Symbol;
use mindfield_world::UnitKind;

use crate::facts::symbol_of;
use crate::ground::stem;
use crate::words::{ENEMY, FRIEND, NEUTRAL};

/// What anyone who attends to an agent can tell of it.
#[derive(Clone, Copy, Debug)]
pub struct Profile<'a> {
    /// The name that rule files know it by.
    pub name: &'a str,
    /// Its group. Rank within a group follows the order of the roster.
    pub group: &'a str,
    /// Its side, by index.
    pub side: usize,
    /// Its kind of body.
    pub kind: &'a Arc<UnitKind>,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: Symbol,
    pub side: usize,
    pub group: usize,
    pub unit: Symbol,
    pub kind: Arc<UnitKind>,
}

/// The agents, groups and sides of one engagement. An agent's index here is its index in percepts and orders.
#[derive(Clone, Debug)]
pub struct Roster {
    pub(crate) members: Vec<Member>,
    by_name: HashMap<Symbol, usize>,
    /// Each group's name and members.
    pub(crate) groups: Vec<(Symbol, Vec<usize>)>,
    pub(crate) sides: Vec<Symbol>,
    enemies: Vec<Vec<usize>>,
    /// Every name that a mind must know how to spell, less any number at its end.
    pub(crate) stems: IndexSet<String>,
}

impl Roster {
    /// A roster of agents, of sides with the indices of their enemies, and of groups that have no members.
    pub fn new<'a>(
        agents: impl IntoIterator<Item = Profile<'a>>,
        sides: impl IntoIterator<Item = (&'a str, &'a [usize])>,
        empty_groups: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut stems = IndexSet::new();
        let mut named = |name: &str| {
            stems.insert(stem(name));
            symbol_of(name)
        };
        let (mut groups, mut members) = (IndexMap::<Symbol, Vec<usize>>::new(), Vec::new());
        for (index, Profile { name, group, side, kind }) in agents.into_iter().enumerate() {
            let entry = groups.entry(named(group));
            let (name, unit, kind) = (named(name), named(&kind.name), Arc::clone(kind));
            members.push(Member { name, side, group: entry.index(), unit, kind });
            entry.or_default().push(index);
        }
        empty_groups.into_iter().for_each(|name| _ = groups.entry(named(name)).or_default());
        let (sides, enemies) = sides.into_iter().map(|(name, enemies)| (named(name), enemies.to_vec())).unzip();
        let by_name = members.iter().enumerate().map(|(index, member)| (member.name, index)).collect();
        Self { members, by_name, groups: groups.into_iter().collect(), sides, enemies, stems }
    }

    /// Whether no two agents have the same name.
    pub fn has_distinct_names(&self) -> bool {
        self.by_name.len() == self.members.len()
    }

    /// The agent of this name.
    pub fn agent_called(&self, name: Symbol) -> Option<usize> {
        self.by_name.get(&name).copied()
    }

    /// An agent's kind of body.
    pub fn kind(&self, agent: usize) -> &Arc<UnitKind> {
        &self.members[agent].kind
    }

    /// The members of an agent's group, itself included, in order of rank.
    pub fn team(&self, agent: usize) -> &[usize] {
        &self.groups[self.members[agent].group].1
    }

    /// What `other` truly is to `agent`: `friend`, `enemy` or `neutral`.
    pub fn relation(&self, agent: usize, other: usize) -> Symbol {
        match (self.members[agent].side, self.members[other].side) {
            (own, theirs) if own == theirs => FRIEND,
            (own, theirs) if self.enemies[own].contains(&theirs) => ENEMY,
            _ => NEUTRAL,
        }
    }

    /// Whether a name is an agent's, a group's or a side's.
    pub fn knows(&self, name: Symbol) -> bool {
        self.by_name.contains_key(&name)
            || self.sides.contains(&name)
            || self.groups.iter().any(|(own, _)| *own == name)
    }

    /// Whether a name is this agent's, its group's or its side's.
    pub fn includes(&self, name: Symbol, agent: usize) -> bool {
        let member = &self.members[agent];
        [member.name, self.groups[member.group].0, self.sides[member.side]].contains(&name)
    }
}
