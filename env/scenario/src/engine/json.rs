//! Reading one line of JSON, with errors that name the field.

use mindfield_grammar::Diagnostic;
use serde::de::DeserializeOwned;

/// The error for a field, given by its path such as `sightings[0].position`.
pub(super) fn bad_field(field: &str, cause: impl std::fmt::Display, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error("engine::bad_field", format!("`{field}`: {cause}")).with_help(help)
}

/// One value of the interface's format.
pub fn read_json<T: DeserializeOwned>(line: &str) -> Result<T, Diagnostic> {
    const HELP: &str = "each line is one JSON value; docs/world/engines.md lists the fields";
    let unplaced = |cause: String| Diagnostic::error("engine::bad_line", cause).with_help(HELP);
    let mut reader = serde_json::Deserializer::from_str(line.trim_start_matches('\u{feff}'));
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|fault| {
        let (field, fault) = (fault.path().to_string(), fault.into_inner());
        let cause = fault.to_string().replace(&format!(" at line {} column {}", fault.line(), fault.column()), "");
        let cause = cause.replace("f32", "a number").replace("u32", "a whole number");
        match field.as_str() {
            "." | "?" if fault.is_data() => unplaced(cause),
            "." | "?" => unplaced(format!("this is not JSON: {cause}")),
            field => bad_field(field, cause, HELP),
        }
    })?;
    reader.end().map_err(|_| unplaced("there is more than one JSON value on this line".to_owned()))?;
    Ok(value)
}
