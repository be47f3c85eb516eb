//! The scale of each metric, from how the scenario defines it.
//!
//! Invariant: this reads the settings before anything is drawn, so the scales are the same for every seed and trial.
//! What it cannot tell may be any number; faults in a metric are for the reader to report.

use indexmap::IndexMap;

use super::read::{KINDS, fits};
use crate::file::{Condition, Item, Node};
use crate::scale::Scale;

impl Condition {
    /// The scale of each metric in one engagement.
    pub fn engagement_scales(&self) -> IndexMap<String, Scale> {
        let root = &self.settings;
        let mut known = Known { root, variables: IndexMap::new(), metrics: IndexMap::new() };
        for (name, node) in root.entries("draw").into_iter().flatten() {
            known.variables.insert(name.as_str(), known.scale(node));
        }
        for (name, node) in root.entries("metrics").into_iter().flatten() {
            known.metrics.insert(name.as_str(), (node, known.scale(node)));
        }
        let unlisted = root.get("metrics").is_none().then_some(("duration", Scale::AMOUNT));
        let listed = known.metrics.iter().map(|(name, (_, scale))| (*name, *scale));
        listed.chain(unlisted).map(|(name, scale)| (name.to_owned(), scale)).collect()
    }

    /// The scale of each metric in a whole trial, where it is the mean over the engagements.
    pub fn scales(&self) -> IndexMap<String, Scale> {
        let mut scales = self.engagement_scales();
        if self.settings.get("engagements").is_some_and(|count| count.number() != Ok(1.0)) {
            scales.values_mut().for_each(|scale| *scale = scale.averaged());
        }
        scales
    }
}

/// The scale of a measure that the simulation or an extension offers by name.
fn offered(name: &str) -> Scale {
    // A side's own predictor has the same metrics, under `intent.SIDE`.
    let plain = name.strip_prefix("intent.").and_then(|own| Some(format!("intent.{}", own.split_once('.')?.1)));
    match plain.as_deref().unwrap_or(name) {
        name if name.starts_with("intent.next_room") => Scale::SHARE,
        "intent.recognised" | "intent.coverage" | "style.recognised_by_speed" => Scale::SHARE,
        "intent.recognised_at" | "intent.alerted_at" | "intent.region_area" => Scale::AMOUNT,
        "intent.notice" | "intent.nearest_notice" => Scale::AMOUNT,
        "timed_out" | "survey.complete" => Scale::YES_OR_NO,
        "intent.accuracy" | "intent.unknown" | "intent.correct" | "intent.named_alone" | "intent.saved" => Scale::SHARE,
        "style.recognised" | "style.recognised_by_published" | "style.second_opinion" | "style.both" => Scale::SHARE,
        "style.arrived" | "style.on_time" | "style.overdue" | "patrol.reliability" => Scale::SHARE,
        "survey.wall_recall" | "survey.wall_precision" | "survey.door_recall" | "survey.door_precision" => Scale::SHARE,
        "survey.probes" | "survey.stations" | "belief.places" => Scale::COUNT,
        "time" | "style.believability" | "belief.active_nodes" => Scale::AMOUNT,
        "intent.position_error" | "intent.straight_error" | "intent.hypotheses" | "intent.rollouts" => Scale::AMOUNT,
        "patrol.uncertainty" | "patrol.period_error" | "patrol.laps" => Scale::AMOUNT,
        _ => Scale::ANY,
    }
}

/// The variables and the metrics that have been met so far.
struct Known<'a> {
    root: &'a Node,
    variables: IndexMap<&'a str, Scale>,
    metrics: IndexMap<&'a str, (&'a Node, Scale)>,
}

impl Known<'_> {
    /// The scale of a measure, or of a value that may be drawn.
    fn scale(&self, node: &Node) -> Scale {
        match &node.item {
            Item::Flag(flag) => Scale::exactly((*flag).into()),
            Item::Integer(number) => Scale::exactly(*number as f64),
            Item::Number(number) => Scale::exactly(*number),
            Item::Text(name) => match name.strip_prefix('$') {
                Some("trial") if !self.variables.contains_key("trial") => Scale::COUNT,
                Some(variable) => self.variables.get(variable).copied().unwrap_or(Scale::ANY),
                None => self.metrics.get(name.as_str()).map_or_else(|| offered(name), |(_, scale)| *scale),
            },
            Item::List(items) if items.len() == 1 => self.scale(&items[0]),
            Item::List(_) => Scale::ANY,
            Item::Table(entries) => match entries.iter().find(|(key, _)| KINDS.iter().any(|(kind, _)| kind == key)) {
                Some((kind, value)) => self.modified(node, self.of_kind(kind, value, node)),
                None => entries.first().map_or(Scale::ANY, |(how, from)| self.drawn(how, from)),
            },
        }
    }

    fn parts(&self, list: &Node, join: fn(Scale, Scale) -> Scale) -> Scale {
        // A variable may stand for a whole list, and then its own scale is `ANY`.
        list.list().iter().map(|part| self.scale(part)).reduce(join).unwrap_or(Scale::ANY)
    }

    fn drawn(&self, how: &str, from: &Node) -> Scale {
        let ends = self.parts(from, Scale::or);
        match how {
            "choose" | "cycle" => ends,
            "uniform" => Scale::between(ends.low, ends.high),
            "integer" => Scale { low: ends.low.floor(), high: ends.high.ceil(), step: 1.0 },
            _ => Scale::ANY,
        }
    }

    fn of_kind(&self, kind: &str, value: &Node, node: &Node) -> Scale {
        match kind {
            "standing" | "losses" | "felled" | "arrived" | "seen" => self.headcount(Some(value)),
            "goal" if node.get("is").is_some() => self.headcount(node.get("of")),
            "shots" | "signals" | "chunks" | "hits" | "friendly_fire" | "firings" => Scale::COUNT,
            "travelled" | "distance" | "time_of" => Scale::AMOUNT,
            "rooms_entered" | "rooms_cleared" => Scale::SHARE,
            "ever" | "all" | "any" | "not" => Scale::YES_OR_NO,
            "highest" | "lowest" | "value" => self.scale(value),
            "mean" => Scale { step: 0.0, ..self.scale(value) },
            "sum" => self.parts(value, Scale::plus),
            "product" => self.parts(value, Scale::times),
            "difference" => self.parts(value, Scale::minus),
            "ratio" if matches!(value.list(), [part, whole] if self.is_part_of(part, whole)) => Scale::SHARE,
            "ratio" => self.parts(value, Scale::over),
            _ => Scale::ANY,
        }
    }

    /// The scale of a measure after its table's further keys.
    fn modified(&self, node: &Node, mut scale: Scale) -> Scale {
        if let Some(whole) = node.get("out_of") {
            scale = if self.is_part_of(node, whole) { Scale::SHARE } else { scale.over(self.scale(whole)) };
        }
        if ["above", "below", "at_least", "at_most", "equals"].iter().any(|test| node.get(test).is_some()) {
            scale = Scale::YES_OR_NO;
        }
        node.get("otherwise").map_or(scale, |fallback| scale.or(self.scale(fallback)))
    }

    /// Whether one measure counts some of the firings that another counts.
    fn is_part_of(&self, part: &Node, whole: &Node) -> bool {
        let named = whole.text().ok().and_then(|name| self.metrics.get(name));
        let whole = named.map_or(whole, |(node, _)| *node);
        let agents = |node: &Node| node.get("by").map(Node::fingerprint);
        let covers = |name: &Node| {
            let patterns = whole.items("firings").iter().filter_map(|pattern| pattern.text().ok());
            name.text().is_ok_and(|name| patterns.into_iter().any(|pattern| fits(pattern, name)))
        };
        part.get("firings").is_some_and(|names| names.list().iter().all(covers))
            && whole.only(&["firings", "by", "optional"]).is_ok()
            && (agents(whole).is_none() || agents(whole) == agents(part))
    }

    /// The scale of a count among the agents that some names stand for, or among all.
    fn headcount(&self, who: Option<&Node>) -> Scale {
        let plain = |node: &Node| node.text().ok().filter(|text| !text.contains('$')).map(str::to_lowercase);
        let names: Option<Vec<_>> = who.and_then(|who| who.list().iter().map(plain).collect());
        let most = self.root.entries("agents").into_iter().flatten().map(|(group, node)| {
            let size = node.get("count").map_or(1.0, |count| self.scale(count).high);
            let group = group.to_lowercase();
            let (Some(names), Some(side)) = (&names, node.get("side").map_or(Some(group.clone()), plain)) else {
                return size;
            };
            if names.iter().any(|name| ["everyone", &group, &side].contains(&name.as_str())) {
                return size;
            }
            size.min(names.iter().filter(|name| name.starts_with(&format!("{group}-"))).count() as f64)
        });
        Scale { high: most.sum(), ..Scale::COUNT }
    }
}

#[cfg(test)]
mod tests {
    use mindfield_grammar::Source;

    use super::*;
    use crate::{Files, Scenario};

    fn scale(metric: &str, more: &str) -> Scale {
        let text = format!(
            "version = 1\nmap.size = [9, 9]\ndraw.coin = {{ integer = [0, 1] }}\n{more}\n\
             agents.a = {{ count = {{ choose = [2, 4] }}, side = 'red', at = [1, 1] }}\n\
             agents.b = {{ side = 'red', at = [2, 2] }}\nagents.c.at = [3, 3]\n\
             metrics.entries = {{ firings = 'enter-*' }}\nmetrics.it = {metric}"
        );
        Scenario::read(Source::new("s.toml", &text), Files::default()).unwrap().conditions()[0].scales()["it"]
    }

    #[test]
    fn a_scale_follows_from_the_definition() {
        let up_to = |high| Scale { high, ..Scale::COUNT };
        for (metric, wanted) in [
            ("'$coin'", Scale::YES_OR_NO),
            ("{ value = { uniform = [0.3, 1.05] } }", Scale::between(0.3, 1.05)),
            ("{ value = { normal = [0.3, 1] } }", Scale::ANY),
            ("{ value = 'time', below = 3 }", Scale::YES_OR_NO),
            ("{ value = 'time', below = 3, otherwise = 0.5 }", Scale::SHARE),
            ("{ losses = 'a' }", up_to(4.0)),
            ("{ losses = 'red' }", up_to(5.0)),
            ("{ standing = 'everyone' }", up_to(6.0)),
            ("{ standing = 'a-2' }", Scale::YES_OR_NO),
            ("{ standing = 'a', out_of = 4 }", Scale { step: 0.25, ..Scale::SHARE }),
            ("{ shots = 'a' }", Scale::COUNT),
            ("{ travelled = 'a', out_of = 4 }", Scale::AMOUNT),
            ("{ firings = 'enter-left', out_of = 'entries' }", Scale::SHARE),
            ("{ firings = 'leave', out_of = 'entries' }", Scale::AMOUNT),
            ("{ mean = 'timed_out' }", Scale::SHARE),
            ("{ difference = [{ losses = 'a' }, { losses = 'c' }] }", Scale { low: -1.0, ..up_to(4.0) }),
        ] {
            assert_eq!(scale(metric, ""), wanted, "{metric}");
        }
        assert_eq!(scale("'timed_out'", "engagements = 3"), Scale::SHARE);
    }
}
