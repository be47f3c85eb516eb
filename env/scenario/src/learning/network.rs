//! A policy file: a small feed-forward network from some of an observation's numbers to a row of choices.
//!
//! Invariant: its inputs and choices go by name, so a file keeps its meaning when the spaces grow.

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Source, did_you_mean};
use serde::Deserialize;

use super::action::{self, PARTS};
use super::observation;

const VERSION: u64 = 1;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Activation {
    #[default]
    Tanh,
    Relu,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Layer {
    /// A row for each output.
    weights: Vec<Vec<f32>>,
    biases: Vec<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u64,
    #[serde(default, rename = "description")]
    _description: String,
    ticks: std::num::NonZeroU32,
    #[serde(default)]
    words: Vec<String>,
    inputs: Vec<String>,
    #[serde(default)]
    activation: Activation,
    layers: Vec<Layer>,
    heads: Vec<Vec<IndexMap<String, String>>>,
}

/// Some parts of an action, each with its choice.
type Choices = Vec<(usize, u8)>;

pub(super) struct Network {
    pub ticks: u32,
    pub words: Vec<String>,
    /// The length of an observation, and the place in it of each input.
    pub width: usize,
    inputs: Vec<usize>,
    activation: Activation,
    layers: Vec<Layer>,
    /// The last layer's outputs in groups. The highest of each group makes its choices.
    heads: Vec<Vec<Choices>>,
}

impl Network {
    pub fn read(source: &Source) -> Result<Self, Diagnostic> {
        const HELP: &str = "docs/world/learning.md describes a policy file";
        let fault = |cause: String, help: String| {
            Diagnostic::error("learning::policy", format!("{}: {cause}", source.name())).with_help(help)
        };
        let place = |kind: &str, name: &str, known: &[String]| {
            known
                .iter()
                .position(|own| own == name)
                .ok_or_else(|| fault(format!("there is no {kind} `{name}`"), did_you_mean(name, known, HELP)))
        };
        let File { version, ticks, words, inputs, activation, layers, heads, .. } =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(source.text()))
                .map_err(|cause| fault(cause.to_string(), HELP.to_owned()))?;
        if version != VERSION {
            return Err(fault(format!("there is no version {version}"), format!("this mindfield reads {VERSION}")));
        }
        action::check_words(&words).map_err(|it| fault(it.message.clone(), it.help.clone().unwrap_or_default()))?;
        let observed = observation::names(&words);
        let inputs = inputs.iter().map(|name| place("input", name, &observed)).collect::<Result<Vec<_>, _>>()?;
        let (parts, choices): (Vec<_>, Vec<_>) = action::choices(&words).into_iter().unzip();
        let choice = |(part, name): (&String, &String)| {
            let part = place("part of an action", part, &parts)?;
            Ok((part, place("choice", name, &choices[part])? as u8))
        };
        let head = |head: &Vec<IndexMap<_, _>>| head.iter().map(|one| one.iter().map(choice).collect()).collect();
        let heads: Vec<Vec<Choices>> = heads.iter().map(head).collect::<Result<_, Diagnostic>>()?;

        let mut count = inputs.len();
        for (index, Layer { weights, biases }) in layers.iter().enumerate() {
            let is_row = |row: &Vec<f32>, length: usize| row.len() == length && row.iter().all(|it| it.is_finite());
            if !is_row(biases, weights.len()) || !weights.iter().all(|row| is_row(row, count)) {
                let help = format!("give a bias and a row of {count} finite weights for each of its outputs");
                return Err(fault(format!("`layers[{index}]` does not fit its {count} inputs"), help));
            }
            count = biases.len();
        }
        let wanted: usize = heads.iter().map(Vec::len).sum();
        if count != wanted {
            let cause = format!("the layers give {count} outputs, and the heads have {wanted} entries");
            return Err(fault(cause, "give each output one entry".to_owned()));
        }
        Ok(Self { ticks: ticks.get(), words, width: observed.len(), inputs, activation, layers, heads })
    }

    pub fn choose(&self, observation: &[f32]) -> [u8; PARTS] {
        let mut values: Vec<_> = self.inputs.iter().map(|place| observation[*place]).collect();
        for (index, Layer { weights, biases }) in self.layers.iter().enumerate() {
            let output = |(row, bias): (&Vec<f32>, &f32)| {
                let sum = row.iter().zip(&values).map(|(weight, value)| weight * value).sum::<f32>() + bias;
                match self.activation {
                    _ if index + 1 == self.layers.len() => sum,
                    Activation::Tanh => libm::tanhf(sum),
                    Activation::Relu => sum.max(0.0),
                }
            };
            values = weights.iter().zip(biases).map(output).collect();
        }
        let (mut row, mut values) = ([0; PARTS], values.into_iter());
        for head in &self.heads {
            let best = head.iter().zip(&mut values).reduce(|best, next| if next.1 > best.1 { next } else { best });
            best.into_iter().flat_map(|(choices, _)| choices).for_each(|(part, choice)| row[*part] = *choice);
        }
        row
    }
}
