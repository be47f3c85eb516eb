//! One variant of a scenario, and the layers of values that make it.
//!
//! Values are laid over each other in this order: the `base` file, the file, the condition, `--set`, `--vary`.

use mindfield_grammar::{Diagnostic, Source};

use super::files::Files;
use super::node::{FORMAT_VERSION, Item, Node};

/// The most trials of one condition in a comparison.
pub const MAX_TRIALS: usize = 1_000_000;
const MAX_CONDITIONS: usize = 10_000;
/// The most values in all conditions together, each of which is a whole copy of the scenario.
const MAX_COPIED: usize = 2_000_000;
const MAX_BASES: usize = 16;

/// One variant of a scenario.
#[derive(Clone, Debug)]
pub struct Condition {
    /// Its name: the one in the file, followed by any varied values.
    pub name: String,
    /// Its name in the file.
    pub base: String,
    /// The keys that were varied, each with its value here.
    pub varied: Vec<(String, String)>,
    /// Its keys and sections, before any value is drawn.
    pub(crate) settings: Node,
}

impl Condition {
    /// Whether it has a key or a section.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.settings.get(key).is_some()
    }

    /// Changes a key, and gives any warning of [`Node::apply`].
    pub(crate) fn set(&mut self, key: &str, value: &str, top: &Node) -> Result<Option<Diagnostic>, Diagnostic> {
        let keys = match key.strip_prefix(':') {
            Some(name) => {
                let groups = self.settings.entries("agents")?;
                groups.map(|(group, _)| format!("agents.{group:?}.parameters.{name}")).collect()
            }
            None => vec![key.replace(".:", ".")],
        };
        let mut missed = None;
        for key in keys {
            let read =
                |value: &str| Node::read_change(&Source::new("command line", &format!("{key} = {value}")), Some(top));
            // A shell strips quotes, so a bare word is text.
            let is_word = !value.starts_with(['[', '{', '"', '\'']);
            let quoted = || toml::Value::from(value).to_string();
            let change = read(value).or_else(|fault| if is_word { read(&quoted()) } else { Err(fault) })?;
            missed = self.settings.apply(&change);
        }
        Ok(missed)
    }
}

/// Refuses more conditions of this size than there is room for.
pub(crate) fn check_room(conditions: usize, size: usize) -> Result<(), Diagnostic> {
    let most = MAX_CONDITIONS.min(MAX_COPIED / size.max(1)).max(1);
    if conditions <= most {
        return Ok(());
    }
    Err(Diagnostic::error("scenario::too_large", format!("this makes over {most} conditions"))
        .with_help("list or vary fewer, or use `mindfield sweep`"))
}

/// A scenario's tree laid over those of its `base` files, of which `depth` have been passed.
pub(crate) fn with_bases(
    mut root: Node,
    files: &Files,
    warn: &dyn Fn(Diagnostic),
    depth: usize,
) -> Result<Node, Diagnostic> {
    let version = root.get("version").ok_or_else(|| {
        root.fault("the scenario has no `version`", format!("start the file with `version = {FORMAT_VERSION}`"))
    })?;
    if version.number().is_ok_and(|number| number > FORMAT_VERSION as f64) {
        let help = format!("this mindfield reads versions up to {FORMAT_VERSION}: install a newer one");
        return Err(version.fault("the scenario was written for a later version", help));
    }
    if version.count().is_none_or(|version| version == 0) {
        return Err(version.expected(&format!("the number {FORMAT_VERSION}")));
    }
    let Some(base) = root.take("base") else { return Ok(root) };
    if depth == MAX_BASES {
        let message = format!("the `base` files go round in a circle, or are over {MAX_BASES} deep");
        return Err(base.fault(message, "remove one `base` line"));
    }
    let mut merged = with_bases(Node::read(&files.named_by(&base)?)?, files, warn, depth + 1)?;
    if root.get("conditions").is_some() {
        merged.take("conditions");
    }
    // Conditions are changes in their own right: their removals are for later.
    let conditions = root.take("conditions");
    if let Some(missed) = merged.apply(&root) {
        warn(missed);
    }
    if merged.size() > MAX_COPIED {
        return Err(
            base.too_large(format!("with its bases, the scenario has over {MAX_COPIED} values"), "shorten them")
        );
    }
    if let (Item::Table(entries), Some(conditions)) = (&mut merged.item, conditions) {
        entries.insert("conditions".to_owned(), conditions);
    }
    Ok(merged)
}

/// Splits at the commas that lie outside brackets, braces and quotes.
pub fn split_values(text: &str) -> Vec<&str> {
    let (mut depth, mut quoted) = (0, false);
    let at_comma = |c| {
        match c {
            '"' => quoted = !quoted,
            '[' | '{' if !quoted => depth += 1,
            ']' | '}' if !quoted => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && !quoted
    };
    text.split(at_comma).map(str::trim).collect()
}
