//! How far a guard runs ahead of its timetable or behind it, learned at several horizons.
//!
//! A forecast for the next second and one for the next lap deserve different radii. No law is assumed: the slip is
//! measured over spans of each length, and read off between them.

/// The horizons, as shares of the period.
const HORIZONS: [f64; 4] = [1.0 / 64.0, 1.0 / 16.0, 1.0 / 4.0, 1.0];
/// The slip over one lap that is assumed before any has been measured, as a share of the period.
const PRIOR: f64 = 0.03;
/// How many spans are averaged.
const MEMORY: f64 = 40.0;

#[derive(Clone, Copy, Debug)]
struct DriftEstimate {
    horizon: f64,
    /// The mean squared slip over one horizon.
    variance: f64,
    spans: f64,
    elapsed: f64,
    slip: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Drift([DriftEstimate; 4]);

impl Drift {
    pub fn new(period: f64) -> Self {
        Self(HORIZONS.map(|share| DriftEstimate {
            horizon: share * period,
            variance: (PRIOR * period).powi(2) * share.powf(1.5),
            spans: 2.0,
            elapsed: 0.0,
            slip: 0.0,
        }))
    }

    /// Notes that in `elapsed` seconds the guard gained `slip` seconds on the timetable.
    pub fn record(&mut self, elapsed: f64, slip: f64) {
        for gauge in &mut self.0 {
            gauge.elapsed += elapsed;
            gauge.slip += slip;
            if gauge.elapsed >= gauge.horizon {
                // A span that a gap made much longer says little about this horizon.
                if gauge.elapsed < 4.0 * gauge.horizon {
                    gauge.spans = (gauge.spans + 1.0).min(MEMORY);
                    let sample = gauge.slip.powi(2) * gauge.horizon / gauge.elapsed;
                    gauge.variance += (sample - gauge.variance) / gauge.spans;
                }
                (gauge.elapsed, gauge.slip) = (0.0, 0.0);
            }
        }
    }

    /// The variance of the slip over the next `seconds`.
    pub fn variance(&self, seconds: f64) -> f64 {
        let (mut horizon, mut variance) = (0.0, 0.0);
        for gauge in &self.0 {
            let next = gauge.variance.max(variance);
            if seconds <= gauge.horizon {
                return variance + (next - variance) * (seconds - horizon) / (gauge.horizon - horizon);
            }
            (horizon, variance) = (gauge.horizon, next);
        }
        // Laps slip independently, but an error in the period itself repeats on each.
        let laps = seconds / horizon;
        variance * laps * (1.0 + (laps - 1.0) / self.0[3].spans)
    }
}
