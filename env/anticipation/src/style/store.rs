//! The `STYLE.json` format.
//!
//! Invariant: whatever loads has the shape that classifying and imitating rely on, however it was edited.

use mindfield_grammar::{Diagnostic, Source};
use serde::{Deserialize, Serialize};

use super::features::Method;
use super::model::{Cloud, Learned, Styles, View};
use super::phrases::Example;

const FORMAT: &str = "mindfield-style";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize)]
struct File<'a> {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    learned: &'a Learned,
}

impl Styles {
    /// The text of a style file.
    pub fn to_json(&self) -> String {
        let file = File { header: Header { format: FORMAT.to_owned(), version: VERSION }, learned: &self.0 };
        serde_json::to_string(&file).expect("names and numbers always serialise") + "\n"
    }

    /// Reads a style file.
    pub fn from_json(source: &Source) -> Result<Self, Diagnostic> {
        let invalid = |cause: &dyn std::fmt::Display| {
            Diagnostic::error("style::invalid_file", format!("`{}` is not a style file: {cause}", source.name()))
                .with_help("make one with `mindfield style learn TRACKS.csv -o STYLE.json`")
        };
        let header: Header = serde_json::from_str(source.text()).map_err(|cause| invalid(&cause))?;
        if header.format != FORMAT {
            return Err(invalid(&format!("its `format` is not `{FORMAT}`")));
        }
        if header.version != VERSION {
            let message = format!(
                "`{}` has version {}, and this mindfield reads version {VERSION}",
                source.name(),
                header.version
            );
            return Err(
                Diagnostic::error("style::version", message).with_help("upgrade mindfield, or learn the styles again")
            );
        }
        let learned: Learned = serde_json::from_str(source.text()).map_err(|cause| invalid(&cause))?;
        match learned.damaged_part() {
            Some(part) => Err(invalid(&format!("`{part}` is damaged"))),
            None => Ok(Self(learned)),
        }
    }
}

fn moderate(values: &[f64], count: usize) -> bool {
    values.len() == count && values.iter().all(|value| value.abs() < 1e30)
}

fn positive(value: &f64) -> bool {
    *value > 1e-30
}

impl Learned {
    fn damaged_part(&self) -> Option<&'static str> {
        let count = self.features.len();
        let shaped = if self.method == Method::Best { count } else { 0 };
        let cloud = |cloud: &Cloud| {
            let row = |(i, row): (usize, &Vec<f64>)| moderate(row, i + 1) && positive(&row[i]);
            moderate(&cloud.centre, count)
                && moderate(&cloud.spread, shaped)
                && cloud.spread.iter().chain([&cloud.radius]).all(positive)
                && cloud.whitening.len() == shaped
                && cloud.whitening.iter().enumerate().all(row)
        };
        let view = |view: &View| view.0.len() == self.styles.len() && view.0.iter().all(cloud);
        let example = |example: &Example| {
            moderate(&example.features, count)
                && !example.steps.is_empty()
                && example.steps.iter().all(|step| moderate(step, 2))
        };
        let mut examples = self.styles.iter().map(|style| &style.examples);
        let sound = [
            ("interval", self.interval > 0.4 && self.interval < 1e12),
            ("features", self.features == self.method.feature_names()),
            ("styles", !self.styles.is_empty()),
            ("examples", examples.all(|all| all.is_empty() == (shaped == 0) && all.iter().all(example))),
            ("whole", view(&self.whole)),
            ("windows", self.windows.iter().all(|(length, clouds)| positive(length) && view(clouds))),
        ];
        sound.into_iter().find(|(_, sound)| !sound).map(|(part, _)| part)
    }
}
