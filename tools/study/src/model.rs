//! Opening a model as the command line asks: its file, its seed and its overridden parameters.

use std::path::{Path, PathBuf};

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::{Session, Symbol, Value};
use mindfield_scenario::Files;
use rand::TryRngCore;

use crate::Result;

/// How the name of a bundled file begins.
pub(crate) const BUNDLED: &str = "bundled:";

/// The options of every command that loads a model.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct ModelOptions {
    /// Derive every random stream from this: each model's, whatever its :seed, and Lisp's `random`
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..1 << 62))]
    pub seed: Option<u64>,
    /// Fix a :parameter or a Lisp *variable*, whatever the file says, such as :ans=0.3
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl ModelOptions {
    /// Prepares a session that has no model yet. Without `--seed`, a model that sets none gets a fresh one.
    pub fn apply(&self, session: &mut Session) -> Result {
        match self.seed {
            Some(seed) => session.override_seed(seed),
            None => session.options.default_seed = fresh_seed(),
        }
        self.set.iter().try_for_each(|setting| apply_setting(session, setting))
    }
}

/// Fixes `:PARAM=VALUE` or `*VARIABLE*=VALUE`. Once the run is over, [`Session::check_overrides`] says whether each
/// variable's value had its effect.
pub fn apply_setting(session: &mut Session, setting: &str) -> Result {
    if is_variable(setting) {
        let (name, value) = parse_value(session, setting)?;
        session.lisp.override_variable(session.symbols.read(name), value);
        return Ok(());
    }
    let (name, value) = parse_setting(session, setting)?;
    Ok(session.override_parameter(name, value)?)
}

/// Whether a key, or a setting that starts with it, is a Lisp variable's.
pub(crate) fn is_variable(key: &str) -> bool {
    key.trim_start().starts_with(['*', '+'])
}

/// A seed that differs from run to run.
pub fn fresh_seed() -> u64 {
    // Few enough digits for a spreadsheet or JavaScript to keep them all.
    rand::rngs::OsRng.try_next_u64().map_or(std::process::id().into(), |seed| seed >> 16)
}

/// Reads `:PARAM=VALUE`, where the colon may be left out. A value that the parameter refuses is an error, unless
/// it is a name that the model may yet define.
pub fn parse_setting(session: &mut Session, setting: &str) -> Result<(Symbol, Value)> {
    let (name, value) = parse_value(session, setting)?;
    let name = session.symbols.read(&format!(":{}", name.trim_start_matches(':')));
    let known = session.registry().parameters.contains_key(&name);
    // To Lisp, `nan` and `inf` are names.
    let is_number = value.number().is_some() || session.princ(value).parse::<f64>().is_ok();
    match session.check_parameter(name.into(), value, [None; 2]) {
        Err(refusal) if known && is_number => Err(refusal.warning.into_error()),
        _ => Ok((name, value)),
    }
}

/// Reads `NAME=VALUE`, where the value is one Lisp form, which is not evaluated.
fn parse_value<'a>(session: &mut Session, setting: &'a str) -> Result<(&'a str, Value)> {
    let malformed = || {
        Diagnostic::error("usage::set", format!("`{setting}` is not a parameter with one value"))
            .with_help("write it as `:PARAM=VALUE`, such as `:ans=0.3`; text with a space needs double quotes")
    };
    let (name, text) = setting.split_once('=').ok_or_else(malformed)?;
    let forms = session.read_source(&Source::new("--set", text))?;
    let [value] = session.lisp.items(forms).collect::<Vec<_>>()[..] else { return Err(malformed()) };
    Ok((name.trim(), value))
}

/// Where a model's text is.
pub(crate) enum Location {
    Path(PathBuf),
    Bundled(Source),
}

/// Finds the model that a name stands for: the user's own file, with or without `.lisp`, before a bundled one.
pub(crate) fn locate(file: &Path) -> Location {
    let is_bare = |name: &&str| !file.is_file() && (!name.contains(['.', '/']) || name.starts_with(BUNDLED));
    let name = file.to_str().filter(is_bare).filter(|_| !file.exists() || file.is_dir());
    match name.and_then(|name| Files::default().open(name, "lisp").ok()) {
        Some(source) => match source.name().strip_prefix(BUNDLED) {
            Some(path) => Location::Bundled(Source::new(path, source.text())),
            None => Location::Path(source.name().into()),
        },
        None => Location::Path(file.to_owned()),
    }
}

impl Location {
    pub(crate) fn load(&self, session: &mut Session) -> mindfield_runtime::Result {
        match self {
            Self::Bundled(source) => session.load_source(source).map(drop),
            Self::Path(file) => {
                session.load_file(file).map(drop).map_err(|fault| mistaken_name(file).map_or(fault, Into::into))
            }
        }
    }
}

/// Loads a model file, or else the bundled model of that name.
pub fn read_model(session: &mut Session, file: &Path) -> mindfield_runtime::Result {
    locate(file).load(session)
}

/// The fault in a name that is a scenario's, or is a bare word that stands for nothing.
fn mistaken_name(file: &Path) -> Option<Diagnostic> {
    let name = file.to_str().filter(|_| !file.with_added_extension("lisp").exists())?;
    if names_scenario(name) {
        let fault = Diagnostic::error("file::scenario", format!("`{name}` is a scenario, not a model file"));
        return Some(fault.with_help("use `mindfield sim` or `mindfield compare`"));
    }
    (!file.exists() && !name.contains(['.', '/', ':'])).then(|| Files::default().open(name, "lisp").err())?
}

/// Whether a name on the command line stands for a scenario, and not for a model file.
pub fn names_scenario(name: &str) -> bool {
    let is_own = |extension| Path::new(name).with_added_extension(extension).is_file();
    let short = name.strip_prefix(BUNDLED).unwrap_or(name);
    let is_bundled = || mindfield_models::named("toml").any(|(bundled, _)| bundled == short);
    name.to_lowercase().ends_with(".toml")
        || mindfield_scenario::engine::is_log(name)
        || !Path::new(name).is_file() && !is_own("lisp") && (is_own("toml") || is_bundled())
}

/// The text of a model file, or else of the bundled model of that name.
pub fn model_source(name: &str, files: &Files) -> Result<Source> {
    // What is plainly a path gets the system's reason, and not the list of bundled names.
    let is_path = name.contains(['.', '/']) || Path::new(name).exists();
    files.open(name, "lisp").or_else(|fault| if is_path { Source::read(Path::new(name)) } else { Err(fault) })
}
