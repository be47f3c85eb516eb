//! Every file that a scenario names, whichever condition or draw would choose it.

use indexmap::IndexSet;
use mindfield_grammar::{Diagnostic, Kind, Source, did_you_mean};

use super::files::{BUNDLED, Files, beside, places_of};
use super::node::{Item, Node};

/// The keys whose values are paths, in any table.
const PATH_KEYS: [&str; 5] = ["base", "file", "rules", "from", "second_opinion"];
/// The extensions of files that name no others.
const DATA: [&str; 6] = ["csv", "tsv", "txt", "xlsx", "json", "map"];
/// The most ways in which one path is spelt out.
const MAX_SPELLINGS: usize = 10_000;
/// What stands for the value of a variable that is not listed anywhere, such as `$number`.
const ANY: char = '*';

/// The names of `sources`, and of the files that are named by them, by `settings` or by any file that those name.
pub(crate) fn dependencies(files: &Files, sources: Vec<Source>, settings: &[&Node]) -> Vec<String> {
    let mut found: IndexSet<_> = sources.iter().map(|source| source.name().to_owned()).collect();
    let (mut trees, mut examined, mut tried) = (Vec::new(), 0, IndexSet::new());
    loop {
        let mut names = Vec::new();
        let is_data = |name: &str| name.rsplit('.').next().is_some_and(|end| DATA.contains(&&*end.to_lowercase()));
        for source in
            found.iter().skip(examined).filter(|name| !is_data(name)).filter_map(|name| files.peek(name)?.ok())
        {
            match Node::read(&source) {
                Ok(tree) => trees.push(tree),
                Err(_) if source.text().trim_start().starts_with('<') => names.extend(tiled_links(&source)),
                Err(_) => names.extend(strings_as_paths(&source)),
            }
        }
        examined = found.len();
        // A file may use the variables of its base, so every tree is gone through again.
        let (mut paths, mut draws) = (Vec::new(), Vec::new());
        for tree in trees.iter().chain(settings.iter().copied()) {
            gather(tree, &PATH_KEYS, &mut paths);
            gather(tree, &["draw"], &mut draws);
        }
        for (node, text) in paths.into_iter().flat_map(texts) {
            for (node, path) in spellings(node, text, &draws, 0) {
                names.extend(places_of(node, &path));
            }
        }
        for name in names.into_iter().filter(|name| tried.insert(name.clone())) {
            found.extend(matches(files, &name).into_iter().filter(|name| files.has(name)));
        }
        if found.len() == examined {
            return found.into_iter().collect();
        }
    }
}

/// Adds the value of each of `keys`, at any depth.
fn gather<'a>(node: &'a Node, keys: &[&str], found: &mut Vec<&'a Node>) {
    found.extend(keys.iter().filter_map(|key| node.get(key)));
    node.parts().for_each(|part| gather(part, keys, found));
}

/// Every text in a value.
fn texts(node: &Node) -> Vec<(&Node, &str)> {
    match &node.item {
        Item::Text(text) => vec![(node, text)],
        _ => node.parts().flat_map(texts).collect(),
    }
}

/// What a text can come to once its variables are filled in, each with the value that the path then starts from.
fn spellings<'a>(node: &'a Node, text: &str, draws: &[&'a Node], depth: usize) -> Vec<(&'a Node, String)> {
    let values = |variable: &str| -> Vec<(&'a Node, String)> {
        let name = variable.split('.').next().unwrap_or_default();
        let listed = draws.iter().filter_map(|draw| draw.get(name)).flat_map(texts).filter(|_| depth < 4);
        listed.flat_map(|(node, text)| spellings(node, text, draws, depth + 1)).take(MAX_SPELLINGS).collect()
    };
    if let Some(variable) = text.strip_prefix('$').filter(|rest| !rest.starts_with('{')) {
        return values(variable);
    }
    let mut pieces = text.split("${");
    let mut spelt = vec![pieces.next().unwrap_or_default().to_owned()];
    for (variable, after) in pieces.filter_map(|piece| piece.split_once('}')) {
        let mut words: IndexSet<_> = values(variable).into_iter().map(|(_, word)| word).collect();
        words.extend(words.is_empty().then(|| ANY.to_string()));
        let longer = spelt.iter().flat_map(|start| words.iter().map(move |word| format!("{start}{word}{after}")));
        spelt = longer.take(MAX_SPELLINGS).collect();
    }
    spelt.into_iter().map(|path| (node, path)).collect()
}

/// The names that a path with [`ANY`] in it stands for.
fn matches(files: &Files, pattern: &str) -> Vec<String> {
    let Some((before, after)) = pattern.split_once(ANY) else { return vec![pattern.to_owned()] };
    let root = if before.starts_with(BUNDLED) { BUNDLED.len() } else { 0 };
    let (folder, start) = before.split_at(before.rfind('/').map_or(root, |slash| slash + 1));
    let (end, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
    let end = end.rsplit(ANY).next().unwrap_or_default();
    let fitting = files.list(folder).into_iter().filter(|name| name.starts_with(start) && name.ends_with(end));
    fitting
        .filter(|name| !name.contains(ANY))
        .flat_map(|name| matches(files, &format!("{folder}{name}{rest}")))
        .collect()
}

/// The tilesets and templates that a file of Tiled's links to.
fn tiled_links(source: &Source) -> Vec<String> {
    let paths = source.text().split('"').filter(|text| text.ends_with(".tsx") || text.ends_with(".tx"));
    paths.map(|path| beside(source.name(), path)).collect()
}

/// The files that a rule file's strings would name if it loaded or opened them.
fn strings_as_paths(source: &Source) -> Vec<String> {
    let tokens = mindfield_grammar::read(source).unwrap_or_default().tokens;
    let strings = tokens.iter().filter(|token| token.kind == Kind::String);
    let paths = strings.map(|token| token.text(source.text()).trim_matches('"')).filter(|text| !text.contains(ANY));
    let places = paths.map(|path| beside(source.name(), path));
    places.flat_map(|name| [format!("{name}.lisp"), name]).collect()
}

/// A bundled scenario or model and every bundled file that it needs, as (path, contents), the named one first.
pub fn bundled_with_dependencies(name: &str) -> Result<Vec<(&'static str, &'static [u8])>, Diagnostic> {
    let named = || mindfield_models::named("toml").chain(mindfield_models::named("lisp"));
    let (_, first) = named().find(|(short, path)| *short == name || *path == name).ok_or_else(|| {
        let names: Vec<_> = named().map(|(name, _)| name).collect();
        let choices = format!("choose from: {}", names.join(", "));
        Diagnostic::error("file::missing", format!("nothing bundled is called `{name}`"))
            .with_help(did_you_mean(name, &names, &choices))
    })?;
    let files = Files::sealed([]);
    let names = dependencies(&files, vec![files.open(&format!("{BUNDLED}{first}"), "toml")?], &[]);
    let path_of = |name: &String| mindfield_models::paths().find(|path| name.strip_prefix(BUNDLED) == Some(path));
    Ok(names.iter().filter_map(path_of).filter_map(|path| Some((path, mindfield_models::get(path)?))).collect())
}
