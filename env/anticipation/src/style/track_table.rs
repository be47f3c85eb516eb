//! Reading tracks from a table.
//!
//! Invariant: the result does not depend on the order of a file's rows or columns.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::DateTime;
use mindfield_grammar::table::{Row, Table, is_missing, look_of};
use mindfield_grammar::{Diagnostic, Severity, Source};

use super::tracks::{Sample, Track};
use crate::geometry::Point;

const TRACK: &[&str] = &["track", "track_id", "track id", "trackid", "id"];
const CLASS: &[&str] = &["class", "label", "style"];
const TIME: &[&str] = &["t", "time", "t (s)", "time (s)", "timestamp", "datetime"];
const X: &[&str] = &["x", "x (m)"];
const Y: &[&str] = &["y", "y (m)"];

/// The largest coordinate, in metres.
const MAX_COORDINATE: f64 = 1e8;
/// The largest time, in seconds: Unix times fit, and Unix milliseconds do not.
const MAX_TIME: f64 = 1e11;
/// The most tracks in a table.
const MAX_TRACKS: usize = 200_000;

/// The tracks of a table, and what was left out of them.
#[derive(Clone, Debug, PartialEq)]
pub struct TrackTable {
    /// The tracks, sorted by name.
    pub tracks: Vec<Track>,
    /// How many rows were left out because their time or their position is missing.
    pub incomplete_rows: usize,
    /// A warning that says so, and points at the first.
    pub warning: Option<Diagnostic>,
}

/// For each name and class, the samples and the bytes at which their rows start.
type Found = BTreeMap<(String, Option<String>), Vec<(Sample, u32)>>;

/// How a time is written. Times of different kinds have different origins.
#[derive(Clone, Copy, PartialEq)]
enum Clock {
    Seconds,
    Zoned,
    Local,
}

/// The tracks of [`read_track_table`].
pub fn read_tracks(source: &Source) -> Result<Vec<Track>, Diagnostic> {
    Ok(read_track_table(source)?.tracks)
}

/// Reads a table with the columns `track`, `t`, `x`, `y` and perhaps `class`.
pub fn read_track_table(source: &Source) -> Result<TrackTable, Diagnostic> {
    let table = Table::parse(source, &[TRACK, TIME, X, Y])?;
    let [name, time, x, y] = [TRACK, TIME, X, Y].map(|names| table.column(names).unwrap_or_default());
    let class = table.column(CLASS);
    let mut found = Found::new();
    let (mut incomplete_rows, mut first_incomplete, mut first_clock) = (0, None, None);
    for row in table.rows() {
        let row = row?;
        if let Some(column) = [time, x, y].into_iter().find(|&column| is_missing(row.text(column))) {
            incomplete_rows += 1;
            first_incomplete.get_or_insert_with(|| row.cell_fault(column, "stands for a missing value"));
            continue;
        }
        if row.text(name).is_empty() {
            return Err(row.cell_fault(name, "names no track").with_help("give every row the name of its track"));
        }
        let at = Point::new(bounded(&row, x, MAX_COORDINATE)?, bounded(&row, y, MAX_COORDINATE)?);
        let (seconds, clock) = seconds(&row, time)?;
        if *first_clock.get_or_insert(clock) != clock {
            let fault = row.cell_fault(time, "is not written as the times above it are");
            return Err(fault.with_help("give every time in seconds, or as a date with a time zone, or as one without"));
        }
        let sample = Sample { time: seconds, at };
        // `none` may well be the name of a style.
        let label = class.map(|class| row.label(class).to_lowercase()).filter(|it| it == "none" || !is_missing(it));
        found.entry((row.label(name), label)).or_default().push((sample, row.offset()));
        if found.len() > MAX_TRACKS {
            let fault = row.cell_fault(name, &format!("is one more than the limit of {MAX_TRACKS} tracks"));
            return Err(fault.with_help("check that this column names individuals, or keep fewer"));
        }
    }
    if found.is_empty() {
        if let Some(fault) = first_incomplete {
            return Err(fault.with_help("no row has both a time and a position: fill in `t`, `x` and `y`"));
        }
        let message = format!("`{}` has a header and no rows", source.name());
        return Err(Diagnostic::error("tracks::empty", message).with_help("add a row for each position of each track"));
    }
    check_no_stray_row(source, &found)?;
    let warning = first_incomplete.map(|mut fault| {
        let rows = if incomplete_rows == 1 { "row" } else { "rows" };
        fault.message =
            format!("left out {incomplete_rows} {rows} without a time or a position, from {}", fault.message);
        (fault.severity, fault.code) = (Severity::Warning, "tracks::incomplete");
        fault
    });
    let tracks = found.into_iter().map(|((name, class), rows)| in_order(source, name, class, rows));
    Ok(TrackTable { tracks: tracks.collect::<Result<_, _>>()?, incomplete_rows, warning })
}

/// Refuses a track of one row whose name or class is a slip away from another's, since that row was meant for the other.
fn check_no_stray_row(source: &Source, found: &Found) -> Result<(), Diagnostic> {
    let look = |(name, class): &(String, Option<String>)| (look_of(name), class.as_deref().map(look_of));
    let longer: BTreeMap<_, _> =
        found.iter().filter(|(_, rows)| rows.len() > 1).map(|(key, _)| (look(key), key)).collect();
    let mut single = found.iter().filter(|(_, rows)| rows.len() == 1);
    let Some((meant, offset)) = single.find_map(|(key, rows)| Some((longer.get(&look(key))?, rows[0].1))) else {
        return Ok(());
    };
    let line = source.line_and_column(offset).0;
    Err(Diagnostic::error(
        "tracks::stray_row",
        format!("row {line} is alone in how it spells track `{}` or its class", meant.0),
    )
    .at(source, source.line_span(line), "")
    .with_help("spell it as the other rows do, or give it a name of its own"))
}

/// A time in seconds: a number, or an ISO 8601 date and time counted from 1970.
fn seconds(row: &Row<'_>, column: usize) -> Result<(f64, Clock), Diagnostic> {
    let text = row.text(column);
    if !text.contains(':') {
        return Ok((bounded(row, column, MAX_TIME)?, Clock::Seconds));
    }
    let zoned = text.parse::<Timestamp>().map(|time| (time.as_duration(), Clock::Zoned));
    let epoch = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
    let read = zoned.or_else(|_| text.parse::<DateTime>().map(|time| (time.duration_since(epoch), Clock::Local)));
    read.map(|(time, clock)| (time.as_secs_f64(), clock)).map_err(|_| {
        row.cell_fault(column, "is neither seconds nor an ISO 8601 date and time")
            .with_help("write times as `12.5` or as `2024-01-31T10:15:12.5`")
    })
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
    fn rows_without_a_position_are_left_out_and_counted() {
        let text = "track,class,t,x,y\na,NA,0,0,0\na,NA,1,NA,NA\na,NA,,1,0\na,NA,2,2,0";
        let table = read_track_table(&Source::new("f.csv", text)).unwrap();
        assert_eq!(Ok(table.tracks), read("track,t,x,y\na,0,0,0\na,2,2,0"));
        assert_eq!(table.incomplete_rows, 2);
        assert!(table.warning.unwrap().message.contains("row 3, column `x`"));
    }

    #[test]
    fn iso_times_are_read_in_their_zones() {
        let duration =
            |a: &str, b: &str| read(&format!("track,t,x,y\na,{a},0,0\na,{b},1,0")).map(|it| it[0].duration());
        assert_eq!(duration("2024-02-29 23:59:59.5", "2024-03-01T00:00:01"), Ok(1.5));
        assert_eq!(duration("2024-03-31T01:59:59+01:00", "2024-03-31T01:00:01Z"), Ok(2.0));
        assert!(duration("2024-03-31T01:00:00Z", "2024-03-31T01:00:01").unwrap_err().contains("not written as"));
        assert!(duration("01/02/2024 10:00", "3").unwrap_err().contains("ISO 8601"));
    }

    #[test]
    fn impossible_rows_are_refused() {
        let fault = |rows: &str| read(&format!("track,t,x,y\n{rows}")).unwrap_err();
        assert_eq!(fault("a,0,0,0\na,0,1,0"), "rows 2 and 3 put track `a` in two places at t = 0");
        assert!(fault("é.,0,0,0\né,1,1,0\ne\u{301},2,2,0").starts_with("row 2 is alone in how it spells track `é`"));
        assert_eq!(fault("a,0,1e300,0"), "row 2, column `x`: `1e300` is beyond the limit of 1e8");
    }

    #[test]
    fn uneven_samples_are_interpolated_and_long_gaps_cut_out() {
        let track = &read("track,t,x,y\na,0,0,0\na,0.5,1,0\na,2,4,0\na,1e9,50,0\na,1000000001,53,0").unwrap()[0];
        assert_eq!(track.resampled(1.0).iter().map(|at| at.x).collect::<Vec<_>>(), [0.0, 2.0, 4.0, 7.0]);
    }
}
