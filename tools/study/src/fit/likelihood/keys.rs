//! The models of a study, each with its fixed values and the keys that are fitted, with their bounds and priors.

use std::path::Path;

use super::super::Bounds;
use super::spec::{TrialSpec, misuse};
use super::task::{LAPSE, TIME_NOISE};
use crate::assignment::{halves, range, spell};
use crate::model::is_variable;
use crate::{Point, Result};

/// How near a search goes to a bound, which like 0 for `:ans` may not be allowed, as a share of the range.
pub(super) const MARGIN: f64 = 1e-4;
/// Positive bounds that are at least this many times apart are searched on a scale of logarithms.
const WIDE_RATIO: f64 = 20.0;
const MAX_KEYS: usize = 30;

#[derive(Clone, Copy, Debug)]
enum Prior {
    Normal(f64, f64),
    LogNormal(f64, f64),
    Gamma(f64, f64),
    Beta(f64, f64),
}

/// A key that is fitted.
#[derive(Clone, Debug)]
pub(super) struct Key {
    pub name: String,
    pub low: f64,
    pub high: f64,
    step: Option<f64>,
    prior: Option<Prior>,
}

/// A key as the results name it.
pub(super) fn key_name(key: &str) -> String {
    let key = key.trim().to_lowercase();
    let is_whole = key.starts_with(':') || is_variable(&key) || [LAPSE, TIME_NOISE].contains(&key.as_str());
    if is_whole { key } else { format!(":{key}") }
}

impl Key {
    pub fn parse(text: &str) -> Result<Self> {
        let Bounds { key, low, high, step } = Bounds::parse(text, key_name)?;
        Ok(Self { name: key, low, high, step, prior: None })
    }

    /// The value at a share of the range.
    pub fn value(&self, share: f64) -> f64 {
        let (share, width) = (share.clamp(MARGIN, 1.0 - MARGIN), self.high - self.low);
        match self.step {
            Some(step) => spell(self.low + (share / self.grain()).floor() * step, step * 1e-6),
            None if self.low > 0.0 && self.high / self.low >= WIDE_RATIO => {
                ((self.low * (self.high / self.low).powf(share)) as f32).to_string()
            }
            None => ((self.low + share * width) as f32).to_string(),
        }
        .parse()
        .unwrap_or(self.low)
    }

    /// The share of the range that one step takes, or 0 without steps.
    pub fn grain(&self) -> f64 {
        self.step.map_or(0.0, |step| 1.0 / (((self.high - self.low) / step + 1e-9).floor() + 1.0))
    }

    /// The logarithm of the prior's density at a share of the range, but for a constant.
    pub fn log_prior(&self, share: f64) -> f64 {
        let value = self.value(share);
        match self.prior {
            None => 0.0,
            Some(Prior::Normal(mean, deviation)) => -0.5 * ((value - mean) / deviation).powi(2),
            Some(Prior::LogNormal(median, sigma)) => -0.5 * ((value / median).ln() / sigma).powi(2) - value.ln(),
            Some(Prior::Gamma(shape, scale)) => (shape - 1.0) * value.ln() - value / scale,
            Some(Prior::Beta(a, b)) => (a - 1.0) * value.ln() + (b - 1.0) * (1.0 - value).ln(),
        }
    }

    fn set_prior(&mut self, text: &str) -> Result {
        let plain = text.to_lowercase().replace(['(', ','], ":").replace(')', "");
        let (family, numbers) = plain.split_once(':').unwrap_or_default();
        let numbers = range(numbers).filter(|all| all.iter().all(|it| it.is_finite()));
        self.prior = Some(match (family.trim(), numbers.as_deref()) {
            ("normal", Some(&[mean, deviation])) if deviation > 0.0 => Prior::Normal(mean, deviation),
            ("lognormal", Some(&[a, b])) if a > 0.0 && b > 0.0 => Prior::LogNormal(a, b),
            ("gamma", Some(&[a, b])) if a > 0.0 && b > 0.0 => Prior::Gamma(a, b),
            ("beta", Some(&[a, b])) if a > 0.0 && b > 0.0 => Prior::Beta(a, b),
            _ => {
                let help = "write normal:MEAN:SD, lognormal:MEDIAN:SIGMA, gamma:SHAPE:SCALE or beta:A:B";
                return Err(misuse(format!("`{text}` is not a prior"), help));
            }
        });
        if self.log_prior(0.0).is_finite() && self.log_prior(1.0).is_finite() {
            return Ok(());
        }
        let message = format!("the prior `{text}` does not cover the bounds of `{}`", self.name);
        Err(misuse(message, "a beta prior lies between 0 and 1, and a gamma or lognormal one above 0"))
    }
}

/// The values of some keys at shares of their ranges.
pub(super) fn point(keys: &[Key], shares: &[f64]) -> Point {
    keys.iter().zip(shares).map(|(key, &share)| (key.name.clone(), key.value(share).to_string())).collect()
}

/// One of the models that are compared.
#[derive(Clone, Debug)]
pub(super) struct Variant {
    pub name: String,
    pub file: String,
    pub fixed: Point,
    pub keys: Vec<Key>,
}

fn setting(text: &str) -> Result<(String, String)> {
    let malformed =
        || misuse(format!("`{text}` is not a key with one value"), "write it as `:ans=0.3` or `*reward*=2`");
    halves(text).map(|(key, value)| (key_name(key), value.to_owned())).ok_or_else(malformed)
}

fn stem(file: &str) -> String {
    Path::new(file).file_stem().map_or_else(|| file.to_owned(), |stem| stem.to_string_lossy().into_owned())
}

/// The study's own model, and then its rivals.
pub(super) fn variants(spec: &TrialSpec) -> Result<Vec<Variant>> {
    let own = [(LAPSE, spec.options.lapse), (TIME_NOISE, spec.options.time_noise)];
    let own = own.into_iter().filter_map(|(key, value)| Some(Ok((key.to_owned(), value?.to_string()))));
    let mut all = vec![Variant {
        name: stem(&spec.run.file),
        file: spec.run.file.clone(),
        fixed: own.chain(spec.run.set.iter().map(|text| setting(text))).collect::<Result<_>>()?,
        keys: spec.vary.iter().map(|text| Key::parse(text)).collect::<Result<_>>()?,
    }];
    for text in &spec.options.rival {
        let mut rival = all[0].rival(text)?;
        if all.iter().any(|earlier| earlier.name == rival.name) {
            rival.name = format!("{} ({})", rival.name, all.len() + 1);
        }
        all.push(rival);
    }
    for text in &spec.search.prior {
        let (name, prior) = setting(text)?;
        let mut named = all.iter_mut().flat_map(|it| &mut it.keys).filter(|key| key.name == name).peekable();
        if named.peek().is_none() {
            return Err(misuse(format!("`{name}` has a prior, but is not fitted"), "give it bounds with --vary"));
        }
        named.try_for_each(|key| key.set_prior(&prior))?;
    }
    all.iter().try_for_each(Variant::check).map(|()| all)
}

impl Variant {
    /// A rival has this model's values and bounds, but for the keys that it names. One with a file of its own that
    /// gives any bounds has only those.
    fn rival(&self, text: &str) -> Result<Self> {
        let mut parts: Vec<_> = text.split(',').map(str::trim).collect();
        let file = parts.first().copied().filter(|first| !first.contains('=')).inspect(|_| _ = parts.remove(0));
        let is_bounds = |part: &&str| halves(part).and_then(|(_, values)| range(values)).is_some();
        let (bounds, values): (Vec<&str>, Vec<&str>) = parts.into_iter().partition(is_bounds);
        let keys = bounds.into_iter().map(Key::parse).collect::<Result<Vec<_>>>()?;
        let fixed = values.into_iter().map(setting).collect::<Result<Point>>()?;
        let is_named = |name: &String| keys.iter().any(|it| it.name == *name) || fixed.iter().any(|it| it.0 == *name);
        let inherited = self.keys.iter().filter(|key| !is_named(&key.name) && (file.is_none() || keys.is_empty()));
        Ok(Self {
            name: file.map_or_else(|| format!("{} with {text}", self.name), stem),
            file: file.map_or_else(|| self.file.clone(), str::to_owned),
            keys: inherited.chain(&keys).cloned().collect(),
            fixed: self.fixed.iter().filter(|(key, _)| !is_named(key)).chain(&fixed).cloned().collect(),
        })
    }

    pub fn has_lapses(&self) -> bool {
        let fixed = self.fixed.iter().rfind(|it| it.0 == LAPSE);
        self.keys.iter().any(|key| key.name == LAPSE) || fixed.is_some_and(|it| it.1.parse() != Ok(0.0))
    }

    fn check(&self) -> Result {
        if self.keys.len() > MAX_KEYS {
            return Err(misuse(
                format!("{} keys are too many to fit", self.keys.len()),
                &format!("vary at most {MAX_KEYS}"),
            ));
        }
        let is_repeated = |&(at, key): &(usize, &Key)| {
            self.keys[..at].iter().any(|it| it.name == key.name) || self.fixed.iter().any(|it| it.0 == key.name)
        };
        match self.keys.iter().enumerate().find(is_repeated) {
            Some((_, key)) => {
                Err(misuse(format!("`{}` is given more than once", key.name), "either fix it or vary it, once"))
            }
            None => Ok(()),
        }
    }
}
