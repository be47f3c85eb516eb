//! Taking productions out of some agents' minds: the `[without]` table, and the names that it goes by.
//!
//! Invariant: nothing else about a trial changes, so it can be paired with the same trial of the whole minds.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use mindfield_embodied::symbol_of;
use mindfield_grammar::{Diagnostic, Kind, Source};
use mindfield_runtime::Symbol;
use mindfield_runtime::procedural::Procedural;

use crate::file::{Condition, Files, Item, Node, dependencies};
use crate::measure::fits;
use crate::simulation::Simulation;

const GROUP_START: &str = "group:";
const GROUP_END: &str = "end of group";

/// The productions of some agents, and the groups that their rule files name. All names are in lower case.
#[derive(Clone, Debug, Default)]
pub struct RuleNames {
    /// Every production, in the order of definition.
    pub productions: IndexSet<String>,
    /// The productions that stand under each `;;; group: NAME` line.
    pub groups: IndexMap<String, IndexSet<String>>,
    /// Those that [`Self::add_enabled`] has found.
    pub enabled: HashSet<String>,
    files: IndexSet<String>,
}

impl RuleNames {
    /// Adds those of some agents.
    pub fn add(&mut self, simulation: &Simulation, agents: &[usize]) {
        let mut minds: Vec<_> = agents.iter().map(|agent| simulation.agents()[*agent].template()).collect();
        minds.dedup_by(|a, b| Arc::ptr_eq(a, b));
        for mind in minds {
            self.productions.extend(mind.productions().iter().cloned());
            for source in mind.sources().iter().chain(mind.session.lisp.files_read()) {
                self.add_groups(source);
            }
        }
    }

    /// Notes which of their productions are enabled.
    pub fn add_enabled(&mut self, simulation: &Simulation, agents: &[usize]) {
        for agent in agents.iter().map(|agent| &simulation.agents()[*agent]) {
            let (session, procedural) = (agent.session(), agent.session().module::<Procedural>());
            let enabled = procedural.ids().filter(|&id| !procedural.parameters(id).disabled);
            self.enabled.extend(enabled.map(|id| session.symbols.lower(procedural.rule(id).name)));
        }
    }

    fn add_groups(&mut self, source: &Source) {
        if self.files.insert(source.name().to_owned()) {
            let grouped = defined(source).into_iter().filter_map(|(group, name)| Some((group?, name)));
            grouped.for_each(|(group, name)| _ = self.groups.entry(group).or_default().insert(name));
        }
    }

    /// Those that are written in any rule file that a scenario could draw.
    fn of_any_draw(root: &Node, files: &Files) -> Self {
        let (mut all, names) = (Self::default(), dependencies(files, Vec::new(), &[root]));
        for source in names.iter().filter(|name| name.ends_with(".lisp")).filter_map(|name| files.peek(name)?.ok()) {
            all.productions.extend(defined(&source).into_iter().map(|(_, name)| name));
            all.add_groups(&source);
        }
        all
    }

    /// The productions that a group's name stands for, or a production's, in which `*` is any run of characters.
    pub fn matching(&self, pattern: &str) -> impl Iterator<Item = &String> {
        let pattern = pattern.to_lowercase();
        let group = self.groups.get(&pattern);
        self.productions.iter().filter(move |name| fits(&pattern, name) || group.is_some_and(|it| it.contains(*name)))
    }

    /// The groups' names, and then the productions'.
    pub fn names(&self) -> IndexSet<&String> {
        self.groups.keys().chain(&self.productions).collect()
    }
}

/// Each production of a file, after the name of the group that it stands in.
fn defined(source: &Source) -> Vec<(Option<String>, String)> {
    let text = source.text();
    let (mut headings, mut offset) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let comment = line.trim().strip_prefix(';').map(|rest| rest.trim_matches([';', ' ', '\t']).to_lowercase());
        match comment.as_deref().map(|comment| (comment, comment.strip_prefix(GROUP_START))) {
            Some((_, Some(name))) => {
                headings.push((offset, Some(name.split_whitespace().collect::<Vec<_>>().join("-"))))
            }
            Some((GROUP_END, _)) => headings.push((offset, None)),
            _ => {}
        }
        offset += line.len();
    }
    let tokens = mindfield_grammar::read(source).unwrap_or_default().tokens;
    let defines = |word: &str| ["p", "p*", "define-p"].iter().any(|head| head.eq_ignore_ascii_case(word));
    let definitions = tokens.windows(3).filter(|it| it[0].kind == Kind::Open && defines(it[1].text(text)));
    let members = definitions.map(|it| {
        let heading = headings[..headings.partition_point(|(at, _)| *at < it[0].span.start as usize)].last();
        (heading.and_then(|(_, group)| group.clone()).filter(|name| !name.is_empty()), it[2].text(text).to_lowercase())
    });
    members.collect()
}

/// Disables the productions that the `[without]` of `settled` names. `root` is the same before its values were drawn.
pub(crate) fn apply(root: &Node, settled: &Node, files: &Files, simulation: &mut Simulation) -> Result<(), Diagnostic> {
    for (who, patterns) in settled.entries("without")? {
        let agents = simulation.select(&patterns.key().with(Item::Text(who.clone())))?;
        let mut rules = RuleNames::default();
        rules.add(simulation, &agents);
        let group = |agent: &usize| root.get("agents")?.get(simulation.agents()[*agent].group());
        // Another trial may draw a rule file that has the production.
        let may_lack = agents.iter().filter_map(group).any(|it| it.items("rules").iter().any(is_drawn));
        let is_elsewhere = |pattern| may_lack && RuleNames::of_any_draw(root, files).matching(pattern).next().is_some();
        let mut removed = IndexSet::new();
        for pattern in patterns.list() {
            let text = pattern.text()?;
            if !agents.is_empty() && rules.matching(text).next().is_none() && !is_elsewhere(text) {
                return Err(pattern.unknown(&format!("production or group of `{who}` called"), text, rules.names()));
            }
            removed.extend(rules.matching(text));
        }
        for agent in agents {
            let agent = &mut simulation.agents_mut()[agent];
            let own = agent.template().productions().iter().filter(|name| removed.contains(name));
            let own: Vec<_> = own.map(|name| symbol_of(name).into()).collect();
            if !own.is_empty() {
                let session = agent.session_mut();
                let names = session.lisp.list(own);
                session.call(Symbol::of("PDISABLE-FCT").into(), &[names])?;
            }
        }
    }
    Ok(())
}

/// Whether a value that comes to some text may differ between trials.
fn is_drawn(value: &Node) -> bool {
    !value.text().is_ok_and(|text| !text.contains('$'))
}

impl Condition {
    /// The same condition without some more productions of `who`, and the `KEY=VALUE` that makes it so.
    pub fn without(&self, who: &str, patterns: &[String]) -> Result<(Self, String), Diagnostic> {
        let earlier = self.settings.get("without").map(|table| table.items(who)).unwrap_or_default();
        let earlier = earlier.iter().map(Node::text).collect::<Result<Vec<_>, _>>()?;
        let all: Vec<_> = earlier.into_iter().chain(patterns.iter().map(String::as_str)).collect();
        let is_bare = who.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
        let key = if is_bare { format!("without.{who}") } else { format!("without.{}", toml::Value::from(who)) };
        let (mut twin, value) = (self.clone(), toml::Value::from(all).to_string());
        twin.set(&key, &value, &self.settings)?;
        Ok((twin, format!("{key}={value}")))
    }

    /// Whether its trials may differ in which minds they have.
    pub fn draws_minds(&self) -> bool {
        let mut groups = self.settings.entries("agents").into_iter().flatten().map(|(_, group)| group);
        groups.any(|group| {
            let drawn = |key| group.items(key).iter().any(is_drawn);
            drawn("rules") || drawn("side") || group.get("count").is_some_and(|count| count.count().is_none())
        })
    }

    /// Adds a metric that counts the firings of one production by `who`.
    pub fn count_firings(&mut self, metric: &str, who: &str, production: &str) -> Result<(), Diagnostic> {
        let top = self.settings.with(Item::Flag(true));
        if !self.has("metrics") {
            self.set("metrics.duration", "time", &top)?;
        }
        let [metric, who, production] = [metric, who, production].map(toml::Value::from);
        let measure = format!("{{ firings = {production}, by = {who}, optional = true }}");
        self.set(&format!("metrics.{metric}"), &measure, &top).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_runs_from_its_line_to_the_next_or_to_its_end() {
        let text = "(p a ==>)\n;;; group: Fall back\n(P B ==>)\n;; (p not ==>)\n(p c ==>)\n  ;;;; GROUP: warn\r\n(p d ==>)\n\
                    ;;; end of group\n(p e ==>)";
        let all = defined(&Source::new("", text)).into_iter();
        let found: Vec<_> = all.filter_map(|(group, name)| Some(format!("{} {name}", group?))).collect();
        assert_eq!(found, ["fall-back b", "fall-back c", "warn d"]);
    }
}
