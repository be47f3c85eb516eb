//! Each metric in words, with its unit, from how the scenario defines it.

use indexmap::IndexMap;
use serde::Serialize;

use super::read::KINDS;
use crate::file::{Condition, Item, Node};
use crate::scale::Scale;

/// What a metric means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Definition {
    /// What is measured in each trial.
    pub meaning: String,
    /// Its unit, if it has one.
    pub unit: &'static str,
}

/// How each kind of measure is said. `{}` is its own value, and `{key}` another key's.
const PHRASES: [(&str, &str); 22] = [
    ("standing", "the number of {} who are up"),
    ("losses", "the number of {} who have fallen"),
    ("shots", "the rounds fired by {}"),
    ("signals", "the messages sent by {}"),
    ("travelled", "the distance moved by {}"),
    ("chunks", "the chunks in the memory of {}"),
    ("hits", "the hits on {} by {by}"),
    ("felled", "the fatal hits on {} by {by}"),
    ("friendly_fire", "the hits on {} by their own side"),
    ("firings", "the firings of {} by {by}"),
    ("utility", "the mean utility of {} in {by}"),
    ("arrived", "the number of {} who are at {at}"),
    ("distance", "the least distance from {} to {to}"),
    ("seen", "the number of {} in view of {by}"),
    ("rooms_entered", "the share of rooms that {} have been in"),
    ("rooms_cleared", "the share of rooms that {} have been in and that hold no enemy"),
    ("time_of", "the first time of ({})"),
    ("ever", "ever ({})"),
    ("highest", "the highest so far of ({})"),
    ("lowest", "the lowest so far of ({})"),
    ("mean", "the mean over time of ({})"),
    ("not", "not ({})"),
];
const JOINTS: [(&str, &str); 6] =
    [("all", " and "), ("any", " or "), ("sum", " + "), ("product", " × "), ("difference", " − "), ("ratio", " / ")];
const MODIFIERS: [(&str, &str); 8] = [
    ("out_of", ", out of"),
    ("above", " is above"),
    ("below", " is below"),
    ("at_least", " is at least"),
    ("at_most", " is at most"),
    ("equals", " is"),
    ("only_if", ", only if"),
    ("otherwise", ", otherwise"),
];

impl Condition {
    /// What each metric means.
    pub fn definitions(&self) -> IndexMap<String, Definition> {
        let time = self.settings.with(Item::Text("time".to_owned()));
        let metrics = self.settings.get("metrics");
        let mut known = IndexMap::new();
        for (name, scale) in self.engagement_scales() {
            let node = metrics.and_then(|metrics| metrics.get(&name)).unwrap_or(&time);
            let unit = match unit(node, &known) {
                _ if scale == Scale::YES_OR_NO => "1 for yes, 0 for no",
                "" if scale == Scale::SHARE => "share",
                "" if scale.step == 1.0 && scale.low >= 0.0 => "count",
                unit => unit,
            };
            known.insert(name, Definition { meaning: words(node), unit });
        }
        known
    }
}

fn kind(node: &Node) -> Option<(&str, &Node)> {
    KINDS.iter().find_map(|(kind, _)| Some((*kind, node.get(kind)?)))
}

/// Seconds, metres, or nothing.
fn unit(node: &Node, known: &IndexMap<String, Definition>) -> &'static str {
    let name = match (node.text(), kind(node)) {
        (Ok(name), _) => name,
        (_, Some(("highest" | "lowest" | "mean" | "value" | "sum" | "difference", parts)))
            if node.get("out_of").is_none() =>
        {
            return parts.list().first().map_or("", |first| unit(first, known));
        }
        (_, Some((kind, _))) if node.get("out_of").is_none() => kind,
        _ => "",
    };
    match known.get(name).filter(|_| node.text().is_ok()).map_or(name, |earlier| earlier.unit) {
        "seconds" | "time" | "time_of" => "seconds",
        "intent.notice" | "intent.nearest_notice" | "intent.recognised_at" | "intent.alerted_at" => "seconds",
        "metres" | "travelled" | "distance" | "intent.position_error" | "intent.straight_error" => "metres",
        _ => "",
    }
}

fn words(node: &Node) -> String {
    let Some((kind, value)) = kind(node) else {
        return match &node.item {
            Item::Text(name) if name == "time" => "the time that has passed".to_owned(),
            Item::Text(name) if name == "timed_out" => "time ran out".to_owned(),
            Item::Text(name) => name.clone(),
            Item::Flag(flag) => flag.to_string(),
            Item::Integer(number) => number.to_string(),
            Item::Number(number) => number.to_string(),
            Item::List(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
            Item::Table(_) => "a value that is drawn".to_owned(),
        };
    };
    let other = |key: &str| node.get(key).map_or("anyone".to_owned(), words);
    let find = |table: &[(&str, &'static str)]| table.iter().find(|(name, _)| *name == kind).map(|(_, text)| *text);
    let mut said = match (find(&PHRASES), find(&JOINTS)) {
        (Some(phrase), _) => {
            let fill = |text: String, key: &&str| text.replace(&format!("{{{key}}}"), &other(key));
            ["by", "at", "to"].iter().fold(phrase.to_owned(), fill).replace("{}", &words(value))
        }
        (_, Some(joint)) => {
            let part = |part: &Node| if part.table().is_ok() { format!("({})", words(part)) } else { words(part) };
            value.list().iter().map(part).collect::<Vec<_>>().join(joint)
        }
        _ if kind != "goal" => words(value),
        _ if node.get("is").is_some() => {
            format!("the number of {} whose goal has {} {}", other("of"), words(value), other("is"))
        }
        _ => format!("the mean of {} in the goals of {}", words(value), other("of")),
    };
    said.extend(MODIFIERS.iter().filter_map(|(key, phrase)| Some(format!("{phrase} {}", words(node.get(key)?)))));
    said
}
