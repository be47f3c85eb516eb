//! Intervals from the profile likelihood: how far a key can move, with the others following, before the fit is worse
//! than chance allows.

use super::for_each;
use super::keys::MARGIN;
use super::search::{Shape, Spot, Surface, highest};
use crate::Result;

/// The root of twice the fall in log likelihood at the end of a 95% interval, and how near to it is near enough.
const LEVEL: f64 = 1.959_964;
const NEAR: f64 = 0.2;
const MAX_TRIES: usize = 12;
const MAX_RESTARTS: usize = 3;
/// Keys whose estimates are as correlated as this cannot be told apart, if an interval is this share of its range.
const MAX_CORRELATION: f64 = 0.985;
const WIDE_SHARE: f64 = 0.2;

/// A peak with its width.
pub(super) struct Profile {
    pub peak: Spot,
    /// For each key, the ends of its interval as shares, or `None` where the bound comes first.
    pub ends: Vec<[Option<f64>; 2]>,
    /// For each key, another that can make up for it.
    pub partners: Vec<Option<usize>>,
    /// For each key, whether any value of it changes anything.
    pub has_effect: Vec<bool>,
}

impl Profile {
    /// Walks out from a peak. A higher one that is met on the way takes its place.
    pub fn of(surface: &Surface, mut peak: Spot) -> Result<Self> {
        let (count, mut restarts) = (surface.keys.len(), 0);
        loop {
            let shape = surface.shape(&peak, None, None)?;
            let shape = surface.shape(&peak, None, Some(&shape))?;
            let covariances = shape.covariances();
            let (mut ends, mut higher) = (Vec::new(), None);
            for (key, ridge) in covariances.iter().enumerate() {
                let walk = Walk { surface, peak: &peak, shape: &shape, key, ridge };
                let both = for_each(2, |side| walk.end(if side == 0 { -1.0 } else { 1.0 }))?;
                ends.push([both[0].0, both[1].0]);
                let is_higher = |spot: &Spot| spot.height > peak.height + 0.25 + 3.0 * surface.noise;
                higher = highest(both.into_iter().map(|(_, best)| best))
                    .filter(|it| is_higher(it) && restarts < MAX_RESTARTS);
                if higher.is_some() {
                    break;
                }
            }
            if let Some(higher) = higher {
                (peak, restarts) = (surface.peak(&[higher])?, restarts + 1);
                continue;
            }
            let correlations = shape.correlations();
            let is_wide = |key: usize| ends[key][1].unwrap_or(1.0) - ends[key][0].unwrap_or(0.0) > WIDE_SHARE;
            let partner = |a: usize| (0..count).find(|&b| a != b && is_wide(a) && correlations[a][b] > MAX_CORRELATION);
            let partners = (0..count).map(partner).collect();
            let changes = |key: usize, by: f64| surface.moved(&peak, key, by).map(|it| it.height != peak.height);
            let has_effect =
                |key: usize| Ok(shape.curvature[key][key] > 0.0 || changes(key, -1.0)? || changes(key, 1.0)?);
            let has_effect = for_each(count, has_effect)?;
            return Ok(Self { partners, has_effect, ends, peak });
        }
    }
}

struct Walk<'a> {
    surface: &'a Surface<'a>,
    peak: &'a Spot,
    shape: &'a Shape,
    key: usize,
    /// Each key's covariance with this one.
    ridge: &'a [f64],
}

impl Walk<'_> {
    /// The end of the interval on one side, and the highest spot that was met.
    fn end(&self, side: f64) -> Result<(Option<f64>, Spot)> {
        let Self { surface, peak, shape, key, ridge } = *self;
        let (from, mut best) = (peak.at[key], peak.clone());
        let room = if side > 0.0 { 1.0 - MARGIN - from } else { from - MARGIN };
        let root = |spot: &Spot| (2.0 * (peak.height - spot.height)).max(0.0).sqrt();
        // The furthest that is known to be inside and the nearest outside, each as its distance and its root.
        let (mut inside, mut outside, mut last_inside) = ((0.0, 0.0), None::<(f64, f64)>, peak.at.clone());
        let mut direction: Vec<f64> = ridge.iter().map(|it| side * it / ridge[key]).collect();
        let mut distance = (LEVEL * ridge[key].sqrt()).min(0.5);
        if room < 1e-9 {
            return Ok((None, best));
        }
        for _ in 0..MAX_TRIES {
            distance = distance.min(room);
            let mut spot =
                surface.spot(peak.at.iter().zip(&direction).map(|(share, slope)| share + slope * distance))?;
            if root(&spot) > LEVEL + NEAR && peak.at.len() > 1 {
                // The ridge may bend, or end at another key's bound.
                last_inside[key] = from + side * distance;
                spot = highest([surface.spot(last_inside.iter().copied())?, spot]).unwrap_or_else(|| peak.clone());
            }
            let climb = |spot| surface.climb(spot, Some(key), Some(shape), 0.1_f64.max(surface.noise / 2.0), 5);
            if root(&spot) > LEVEL - NEAR {
                spot = climb(spot)?;
            }
            if root(&spot) > LEVEL - NEAR && spot.has_fallen_from(peak) && !surface.is_noisy() {
                let jumped = surface.jump(spot.clone(), key)?;
                if jumped.height > spot.height {
                    spot = climb(jumped)?;
                }
            }
            let reached = root(&spot);
            if spot.height > best.height {
                best = spot.clone();
            }
            if reached < LEVEL && distance >= room {
                return Ok((None, best));
            }
            if reached.is_finite() {
                direction = spot.at.iter().zip(&peak.at).map(|(share, start)| (share - start) / distance).collect();
            }
            let nearest = outside.filter(|_| reached < LEVEL).unwrap_or(inside);
            let crossing =
                distance + (nearest.0 - distance) * ((LEVEL - reached) / (nearest.1 - reached)).clamp(-2.0, 1.0);
            if (reached - LEVEL).abs() < NEAR && (nearest.1 - reached).abs() > NEAR {
                let share = if (inside.0..=room).contains(&crossing) { crossing } else { distance };
                return Ok((Some(from + side * share), best));
            }
            let is_level = (reached - inside.1).abs() <= NEAR;
            if reached < LEVEL {
                (inside, last_inside) = ((distance, reached), spot.at);
            } else {
                outside = Some((distance, reached));
            }
            distance = match outside {
                Some((far, root)) => {
                    inside.0 + (far - inside.0) * ((LEVEL - inside.1) / (root - inside.1)).clamp(0.15, 0.85)
                }
                None if is_level => distance * 3.0,
                None => distance * (1.05 * LEVEL / reached).min(3.0),
            };
        }
        Ok((outside.map(|_| from + side * distance), best))
    }
}
