//! Tracks: reading them from a table, and sampling them evenly.
//!
//! Invariant: the result does not depend on the order of a file's rows or columns.

use std::collections::BTreeMap;

use mindfield_grammar::{Diagnostic, Source};

use crate::geometry::{Point, between};
use crate::table::{Row, Table};

const TRACK: &[&str] = &["track", "track_id", "track id", "trackid", "id"];
const CLASS: &[&str] = &["class", "label", "style"];
const TIME: &[&str] = &["t", "time", "t (s)", "time (s)"];
const X: &[&str] = &["x", "x (m)"];
const Y: &[&str] = &["y", "y (m)"];

/// The largest coordinate, in metres.
const MAX_COORDINATE: f64 = 1e8;
/// The largest time, in seconds: Unix times fit, and Unix milliseconds do not.
const MAX_TIME: f64 = 1e11;
/// The most tracks in a table.
const MAX_TRACKS: usize = 200_000;
/// A silence longer than this many steps is cut out, since a straight line across it would be invention.
const MAX_GAP_STEPS: f64 = 20.0;
/// The fewest evenly spaced points that show a speed and a change in it.
pub(super) const MIN_POINTS: usize = 3;

/// Where something was, and when.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Seconds from any origin.
    pub time: f64,
    /// The place.
    pub at: Point,
}

/// One individual's movement.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// Its name.
    pub name: String,
    /// Its style in lower case, if known.
    pub class: Option<String>,
    /// Finite samples, in order of time.
    pub samples: Vec<Sample>,
}

impl Track {
    /// A track of points that are `interval` seconds apart.
    pub fn even(name: &str, class: Option<&str>, interval: f64, points: impl IntoIterator<Item = Point>) -> Self {
        let samples = points.into_iter().enumerate().map(|(i, at)| Sample { time: i as f64 * interval, at }).collect();
        Self { name: name.to_owned(), class: class.map(str::to_lowercase), samples }
    }

    /// The seconds from its first sample to its last.
    pub fn duration(&self) -> f64 {
        self.samples.first().zip(self.samples.last()).map_or(0.0, |(first, last)| last.time - first.time)
    }

    /// About how many points [`Self::resampled`] gives.
    pub(super) fn steps(&self, interval: f64) -> f64 {
        let gaps = self.samples.windows(2).map(|pair| (pair[1].time - pair[0].time) / interval);
        gaps.filter(|steps| *steps <= MAX_GAP_STEPS).sum()
    }

    /// Points `interval` seconds apart. The stretches either side of a long gap are joined end to start.
    pub fn resampled(&self, interval: f64) -> Vec<Point> {
        let mut points: Vec<Point> = Vec::new();
        for stretch in self.samples.chunk_by(|a, b| b.time - a.time <= MAX_GAP_STEPS * interval) {
            let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
            let shift = points.pop().unwrap_or(first.at) - first.at;
            points.push(first.at + shift);
            // Times are saved rounded, so the last step may come out a little short.
            let steps = ((last.time - first.time) / interval + 0.05) as usize;
            let mut next = 1;
            for step in 1..=steps {
                let time = first.time + step as f64 * interval;
                while next + 1 < stretch.len() && stretch[next].time < time {
                    next += 1;
                }
                let (a, b) = (stretch[next - 1], stretch[next]);
                let fraction = if b.time > a.time { ((time - a.time) / (b.time - a.time)).min(1.0) } else { 1.0 };
                points.push(between(a.at, b.at, fraction) + shift);
            }
        }
        points
    }
}

/// The usual time between samples, if any track has two.
pub(super) fn usual_interval(tracks: &[Track]) -> Option<f64> {
    let pairs = tracks.iter().flat_map(|track| track.samples.windows(2));
    let mut gaps: Vec<f64> = pairs.map(|pair| pair[1].time - pair[0].time).filter(|gap| *gap > 0.0).collect();
    gaps.sort_by(f64::total_cmp);
    let median = *gaps.get(gaps.len() / 2)?;
    // The mean of the gaps near the median undoes rounding: 0.667, 0.666, 0.667.
    gaps.retain(|gap| (gap / median - 1.0).abs() < 0.05);
    Some(gaps.iter().sum::<f64>() / gaps.len() as f64)
}

/// A path's consecutive pieces of `window` seconds, or the whole path. Pieces that are too short are left out.
pub(super) fn pieces(path: &[Point], interval: f64, window: Option<f64>) -> impl Iterator<Item = &[Point]> {
    let points = window.map_or(path.len(), |seconds| ((seconds / interval).round() as usize).saturating_add(1));
    let points = points.max(MIN_POINTS);
    path.windows(points).step_by(points - 1)
}

/// Reads a table with the columns `track`, `t`, `x`, `y` and perhaps `class`. Tracks come sorted by name.
pub fn read_tracks(source: &Source) -> Result<Vec<Track>, Diagnostic> {
    let table = Table::parse(source, &[TRACK, TIME, X, Y])?;
    let [name, time, x, y] = [TRACK, TIME, X, Y].map(|names| table.column(names).unwrap_or_default());
    let class = table.column(CLASS);
    let mut found: BTreeMap<_, Vec<(Sample, u32)>> = BTreeMap::new();
    for row in table.rows() {
        let row = row?;
        if row.text(name).is_empty() {
            return Err(row.cell_fault(name, "names no track").with_help("give every row the name of its track"));
        }
        let at = Point::new(bounded(&row, x, MAX_COORDINATE)?, bounded(&row, y, MAX_COORDINATE)?);
        let sample = Sample { time: bounded(&row, time, MAX_TIME)?, at };
        let label = class.map(|class| row.text(class).to_lowercase()).filter(|label| !label.is_empty());
        found.entry((row.text(name).to_owned(), label)).or_default().push((sample, row.offset()));
        if found.len() > MAX_TRACKS {
            let fault = row.cell_fault(name, &format!("is one more than the limit of {MAX_TRACKS} tracks"));
            return Err(fault.with_help("check that this column names individuals, or keep fewer"));
        }
    }
    if found.is_empty() {
        let message = format!("`{}` has a header and no rows", source.name());
        return Err(Diagnostic::error("tracks::empty", message).with_help("add a row for each position of each track"));
    }
    found.into_iter().map(|((name, class), rows)| in_order(source, name, class, rows)).collect()
}

fn bounded(row: &Row<'_>, column: usize, limit: f64) -> Result<f64, Diagnostic> {
    let value = row.number(column)?;
    if value.abs() > limit {
        let fault = row.cell_fault(column, &format!("is beyond the limit of {limit:e}"));
        return Err(fault.with_help("give times in seconds and positions in metres"));
    }
    Ok(value)
}

fn in_order(
    source: &Source,
    name: String,
    class: Option<String>,
    mut rows: Vec<(Sample, u32)>,
) -> Result<Track, Diagnostic> {
    rows.sort_by(|a, b| a.0.time.total_cmp(&b.0.time));
    rows.dedup_by_key(|row| row.0);
    if let Some(pair) = rows.windows(2).find(|pair| pair[0].0.time == pair[1].0.time) {
        let [first, second] = [0, 1].map(|i| source.line_and_column(pair[i].1).0);
        let message = format!("rows {first} and {second} put track `{name}` in two places at t = {}", pair[0].0.time);
        return Err(Diagnostic::error("tracks::two_places", message)
            .at(source, source.line_span(second), "")
            .with_help("give each individual a track name of its own, or save times with more digits"));
    }
    Ok(Track { name, class, samples: rows.into_iter().map(|row| row.0).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<Track>, String> {
        read_tracks(&Source::new("f.csv", text)).map_err(|fault| fault.message.clone())
    }

    #[test]
    fn order_case_and_repeats_do_not_matter() {
        let plain = read("track,class,t,x,y\na,walk,0,0,0\na,walk,1,1.5,0\nb,run,0,2,2\n").unwrap();
        assert_eq!(plain[0].samples[1], Sample { time: 1.0, at: Point::new(1.5, 0.0) });
        assert_eq!(read("Y;X;Time;Class;ID\n2;2;0;Run;b\n0;1,5;1;WALK;a\n0;0;0;walk;a\n0;0;0;walk;a"), Ok(plain));
    }

    #[test]
    fn impossible_rows_are_refused() {
        let fault = |rows: &str| read(&format!("track,t,x,y\n{rows}")).unwrap_err();
        assert_eq!(fault("a,0,0,0\na,0,1,0"), "rows 2 and 3 put track `a` in two places at t = 0");
        assert_eq!(fault("a,0,1e300,0"), "row 2, column `x`: `1e300` is beyond the limit of 1e8");
    }

    #[test]
    fn uneven_samples_are_interpolated_and_long_gaps_cut_out() {
        let track = &read("track,t,x,y\na,0,0,0\na,0.5,1,0\na,2,4,0\na,1e9,50,0\na,1000000001,53,0").unwrap()[0];
        assert_eq!(track.resampled(1.0).iter().map(|at| at.x).collect::<Vec<_>>(), [0.0, 2.0, 4.0, 7.0]);
    }
}
