//! The simplest classifier that might do as well as the others: by speed alone.

use super::tracks::Track;
use crate::geometry::distance;

/// Seconds over which a speed is taken.
const INTERVAL: f64 = 1.0;
/// The shares of a track's time at which its speeds are compared.
const QUANTILES: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];

/// Gives a track the class of the known track whose speeds are spread most like its own.
#[derive(Clone, Debug)]
pub struct BySpeed(Vec<(String, [f64; 5])>);

fn speeds(track: &Track) -> Option<[f64; 5]> {
    let mut all: Vec<_> =
        track.resampled(INTERVAL).windows(2).map(|pair| distance(pair[0], pair[1]) / INTERVAL).collect();
    all.sort_by(f64::total_cmp);
    (!all.is_empty()).then(|| QUANTILES.map(|share| all[(share * all.len() as f64) as usize]))
}

impl BySpeed {
    /// Remembers the tracks that have a class and last a second or more.
    pub fn learn(tracks: &[Track]) -> Self {
        Self(tracks.iter().filter_map(|track| track.class.clone().zip(speeds(track))).collect())
    }

    /// A track's class, unless it is too short or nothing was learned.
    pub fn classify(&self, track: &Track) -> Option<&str> {
        let own = speeds(track)?;
        let gap = |other: &[f64; 5]| own.iter().zip(other).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        self.0.iter().min_by(|a, b| gap(&a.1).total_cmp(&gap(&b.1))).map(|(class, _)| class.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Point;

    #[test]
    fn only_speed_counts() {
        let line =
            |class, speed: f64| Track::even("", class, 1.0, (0..20).map(|i| Point::new(f64::from(i) * speed, 0.0)));
        let pacing = Track::even("", None, 1.0, (0..20).map(|i| Point::new(0.0, f64::from(i % 2) * 2.8)));
        let learned = BySpeed::learn(&[line(Some("slow"), 1.0), line(Some("fast"), 3.0)]);
        assert_eq!([&pacing, &line(None, 1.4)].map(|track| learned.classify(track)), [Some("fast"), Some("slow")]);
    }
}
