//! Definitions, references, renaming and the outline.
//!
//! Invariant: a rename that could change what a model does is refused, with the place that stands in the way.

use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Kind, Source, Span};
use mindfield_runtime::Session;
use mindfield_scenario::{RuleNames, symbol_of};

use super::index::{Heading, Index, Name, Role, Use};
use super::workspace::{BUNDLED, File, Workspace};

const RENAMED: [Role; 5] = [Role::Production, Role::Value, Role::Slot, Role::Type, Role::Variable];
/// The buffers whose slots and values mean only what a model makes of them.
const FREE_BUFFERS: [&str; 4] = ["", "goal", "imaginal", "retrieval"];

/// A stretch of a file.
#[derive(Clone, Debug)]
pub struct Location {
    /// The file.
    pub source: Source,
    /// The stretch.
    pub span: Span,
}

/// The name under a cursor, and the files in which it means the same.
pub struct Target {
    name: Name,
    files: Vec<Arc<File>>,
}

impl Workspace {
    /// The name at a byte of an open file.
    pub fn target(&mut self, file: &str, offset: u32) -> Option<Target> {
        let files = self.group(file);
        let mut target = Target { name: files.first()?.index().at(offset)?.clone(), files };
        if let ([role], Role::Quoted) = (&target.roles()[..], target.name.role) {
            target.name.role = *role;
        }
        Some(target)
    }
}

impl Target {
    /// Where the cursor's own name stands.
    pub fn span(&self) -> Span {
        self.name.span
    }

    fn all(&self) -> impl Iterator<Item = (&Arc<File>, &Name)> {
        let is_local = self.name.role == Role::Variable;
        let files = self.files.iter().take(if is_local { 1 } else { usize::MAX });
        let names = files.flat_map(|file| file.index().names.iter().map(move |name| (file, name)));
        names.filter(move |(_, name)| !is_local || name.production == self.name.production)
    }

    /// The parts that a model gives names of this spelling.
    fn roles(&self) -> Vec<Role> {
        RENAMED
            .into_iter()
            .filter(|role| self.all().any(|(_, it)| (it.role, &it.text) == (*role, &self.name.text)))
            .collect()
    }

    /// Every use of the name, with the quoted ones that may be.
    fn uses(&self) -> impl Iterator<Item = (&Arc<File>, &Name)> {
        self.all().filter(|(_, it)| it.text == self.name.text && [self.name.role, Role::Quoted].contains(&it.role))
    }

    fn locations<'a>(names: impl Iterator<Item = (&'a Arc<File>, &'a Name)>) -> Vec<Location> {
        let on_disk = names.filter(|(file, _)| !file.source.name().starts_with(BUNDLED));
        on_disk.map(|(file, name)| Location { source: file.source.clone(), span: name.span }).collect()
    }

    /// Where it is defined, in the cursor's own file if that has a definition. A state that is no chunk is defined by the
    /// actions that set it, and a variable by what first binds it.
    pub fn definitions(&self) -> Vec<Location> {
        let rank = |(file, name): &(&Arc<File>, &Name)| (name.usage, Arc::ptr_eq(file, &self.files[0]));
        let best = self.uses().map(|it| rank(&it)).max().filter(|(usage, _)| *usage > Use::Mention);
        let most = if self.name.role == Role::Variable { 1 } else { usize::MAX };
        Self::locations(self.uses().filter(|it| Some(rank(it)) == best).take(most))
    }

    /// Where it is used, and if `with_definitions` also where it is defined.
    pub fn references(&self, with_definitions: bool) -> Vec<Location> {
        Self::locations(self.uses().filter(|(_, name)| with_definitions || name.usage != Use::Definition))
    }

    /// Refuses a name that cannot be changed to any other.
    pub fn check_renamable(&self) -> Result<(), Diagnostic> {
        let Name { text, role, .. } = &self.name;
        let refuse = |(file, name): (&Arc<File>, &Name), cause: &str| {
            Err(Diagnostic::error("editor::rename", format!("`{text}` cannot be renamed: {cause}")).at(
                &file.source,
                name.span,
                "",
            ))
        };
        let is_fixed = ["t", "nil", "isa"].contains(&&**text)
            || text.contains(['*', '$']) && crate::check::is_scenario(&self.files[0].source);
        let buffer = text.strip_prefix('=').filter(|_| *role == Role::Variable);
        if !RENAMED.contains(role)
            || is_fixed
            || self.all().any(|(_, it)| it.role == Role::Buffer && Some(&*it.text) == buffer)
        {
            return refuse((&self.files[0], &self.name), "it is not a name of the model's own");
        }
        let (is_built_in, is_ambiguous) = (is_built_in(*role, text), self.roles().len() > 1);
        for used @ (file, name) in self.uses() {
            let statement = file.index().statement_of(name);
            let is_free = statement.is_none_or(|it| {
                FREE_BUFFERS.contains(&&*it.buffer)
                    && it.isa.as_ref().is_none_or(|isa| !self::is_built_in(Role::Type, isa) || isa == "chunk")
            });
            match () {
                () if file.source.name().starts_with(BUNDLED) => return refuse(used, "a bundled file uses it here"),
                () if is_built_in && (!is_free || *role == Role::Type) => {
                    return refuse(used, "it has a built-in meaning here");
                }
                () if is_ambiguous && name.role == Role::Quoted => {
                    return refuse(used, "it has several meanings, and any could be this one");
                }
                () => {}
            }
        }
        Ok(())
    }

    /// The places at which to write `new`.
    pub fn rename(&self, new: &str) -> Result<Vec<Location>, Diagnostic> {
        self.check_renamable()?;
        let (role, lower) = (self.name.role, new.to_lowercase());
        let fault = |message: String| Diagnostic::error("editor::rename", message);
        let tokens = mindfield_grammar::read(&Source::new("", new)).unwrap_or_default().tokens;
        let is_word = matches!(tokens[..], [token] if token.kind == Kind::Atom && token.text(new) == new);
        let rest = if role == Role::Variable { new.strip_prefix('=').unwrap_or_default() } else { new };
        let is_plain = rest.starts_with(char::is_alphanumeric)
            && rest.parse::<f64>().is_err()
            && !rest.contains([':', '|', '\\', '>']);
        if !is_word || !is_plain || ["t", "nil", "isa"].contains(&&*lower) {
            return Err(fault(format!("`{new}` cannot be the name of a {}", role.noun())));
        }
        let is_taken = |it: &Name| {
            it.text == lower && it.role == role
                || it.role == Role::Buffer && role == Role::Variable && it.text == lower[1..]
        };
        if let Some((file, name)) = self.all().find(|(_, it)| is_taken(it) && lower != self.name.text) {
            return Err(fault(format!("there is a {} `{lower}` already", role.noun())).at(&file.source, name.span, ""));
        }
        let fits = |pattern: &str, name: &str| {
            let mut rules = RuleNames::default();
            rules.productions.insert(name.to_owned());
            rules.matching(pattern).next().is_some()
        };
        let patterns =
            self.all().filter(|(_, it)| role == Role::Production && it.role == role && it.text.contains('*'));
        match patterns
            .into_iter()
            .find(|(_, it)| it.text != self.name.text && fits(&it.text, &self.name.text) != fits(&it.text, &lower))
        {
            Some((file, pattern)) => {
                let message = format!(
                    "the pattern `{}` fits only one of `{}` and `{lower}`: change it first",
                    pattern.text, self.name.text
                );
                Err(fault(message).at(&file.source, pattern.span, ""))
            }
            None => Ok(self.references(true)),
        }
    }
}

/// Whether a laboratory mind or an agent has a type, a slot or a chunk of this name from the start.
fn is_built_in(role: Role, name: &str) -> bool {
    static BLANK: std::sync::LazyLock<[Session; 2]> = std::sync::LazyLock::new(|| {
        [Session::new(), mindfield_scenario::session()].map(|mut session| {
            _ = session.eval("(define-model blank)");
            session
        })
    });
    let name = symbol_of(name);
    BLANK.iter().any(|session| match role {
        Role::Type => session.mind.types.get(name).is_some(),
        Role::Slot => session.mind.types.allows(None, name),
        Role::Value => session.chunk_named(name).is_some(),
        _ => false,
    })
}

pub(super) fn outline(index: &Index) -> Vec<Heading> {
    let mut states = IndexMap::new();
    let is_chunk = |name: &Name| {
        index.names.iter().any(|it| (it.usage, it.role, &it.text) == (Use::Definition, Role::Value, &name.text))
    };
    for name in index
        .names
        .iter()
        .filter(|it| it.role == Role::Value && it.production.is_some() && !["t", "nil"].contains(&&*it.text))
    {
        if let Some(slot) =
            name.slot.as_ref().filter(|_| index.statement_of(name).is_some_and(|it| it.buffer == "goal"))
        {
            states.entry(&name.text).or_insert((name, slot));
        }
    }
    let states = states.into_values().filter(|(name, _)| !is_chunk(name)).map(|(name, slot)| {
        let (span, detail) = (name.span, format!("state, in {slot}"));
        Heading { name: name.text.clone(), role: Role::Value, detail, whole: span, span, parts: Vec::new() }
    });
    index.headings.iter().cloned().chain(states).collect()
}
