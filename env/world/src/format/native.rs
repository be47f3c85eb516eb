//! Our own map format: a line for each wall, door or mark, and optionally a grid drawn in characters.

use super::options::{ReadOptions, check_cell};
use super::sketch;
use super::words::{choose_from, quoted, words};
use crate::geometry::rectangle;
use crate::map::MAX_SEGMENTS;
use crate::{Blueprint, Door, Grid, Heights, MAX_COORDINATE, MapError, RoomLabel, Segment, Terrain, Vec2};

pub(super) const HEADER: &str = "mindfield-map";
pub(super) const HOW_TO_START: &str =
    "start it with the line `mindfield-map 1`, or use a Moving AI `.map` or a Tiled `.tmx`";
/// The most words on a line, and on all lines but those of heights: enough for the most segments, a line each.
const MAX_WORDS: usize = 6 * MAX_SEGMENTS;
/// The most `name` lines. A grid has at most 62 marks.
const MAX_RENAMES: usize = 1000;
const VERSION: &str = "1";
/// The steepest ground that can be crossed unless the file says otherwise: 45 degrees.
const DEFAULT_SLOPE: f32 = 1.0;

/// Each keyword, with an example of its line.
const KEYWORDS: [(&str, &str); 17] = [
    ("size", "size 40 30"),
    ("cell", "cell 0.5"),
    ("wall", "wall 0 0  8 0  8 5"),
    ("block", "block 0 0  4 0  4 3"),
    ("water", "water 0 0  4 0  4 3"),
    ("door", "door 2 0  3 0"),
    ("doorway", "doorway 2 0  3 0"),
    ("window", "window 2 0  3 0"),
    ("room", "room kitchen office 4 2"),
    ("cover", "cover 2 2  4 2"),
    ("mark", "mark start 1 1"),
    ("route", "route patrol 1 1  5 1  5 4"),
    ("terrain", "terrain forest 0 0  20 10"),
    ("heights", "heights 0 2 5 2"),
    ("slope", "slope 0.7"),
    ("name", "name A start"),
    ("grid", "grid"),
];

#[derive(Default)]
struct Reader<'a> {
    plan: Blueprint,
    size: Option<Vec2>,
    cell: Option<f32>,
    slope: Option<f32>,
    /// New names for the grid's marks, each with its line.
    renames: Vec<(&'a str, &'a str, usize)>,
    /// The rooms that a mark of the grid stands in: the name, the kind, the letter and the line.
    marked_rooms: Vec<([&'a str; 3], usize)>,
}

pub(super) fn parse(text: &str, options: &ReadOptions) -> Result<Blueprint, MapError> {
    let (mut reader, mut spent) = (Reader::default(), 0);
    let mut lines = text.lines().zip(1..);
    if let Some((header, line)) = lines.find(|(line, _)| words(line).next().is_some())
        && words(header).skip(1).ne([VERSION])
    {
        let help = format!("this release reads `{HEADER} {VERSION}`; a newer map needs a newer mindfield");
        return Err(MapError::new(format!("`{}` names no known version of the format", header.trim()), help).on(line));
    }
    while let Some((text, line)) = lines.next() {
        let words: Vec<_> = words(text).take(MAX_WORDS + 1).collect();
        let is_heights = words.first().is_some_and(|word| word.eq_ignore_ascii_case("heights"));
        spent += if is_heights { 0 } else { words.len() };
        if spent.max(words.len()) > MAX_WORDS {
            let cause = format!("the map has more than {MAX_WORDS} words and numbers");
            return Err(MapError::new(cause, "simplify it, or use a part of it").on(line));
        }
        match words[..] {
            [] => {}
            [word] if word.eq_ignore_ascii_case("grid") => {
                if let Some((_, line)) = lines.clone().find(|(text, _)| is_statement(text)) {
                    let help = "move it above the line `grid`, after which the rest of the file is the drawing";
                    return Err(MapError::new("this line is in the drawing", help).on(line));
                }
                let cell = options.cell.or(reader.cell).unwrap_or(1.0);
                let drawn = sketch::read(&mut lines, cell, &mut reader.plan).map_err(|fault| fault.on(line))?;
                reader.size.get_or_insert(drawn);
            }
            [keyword, ref rest @ ..] => reader.line(keyword, rest, line).map_err(|fault| fault.on(line))?,
        }
    }
    reader.finish()
}

impl<'a> Reader<'a> {
    fn line(&mut self, keyword: &str, rest: &[&'a str], line: usize) -> Result<(), MapError> {
        let Some(&(keyword, example)) = KEYWORDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(keyword)) else {
            let help = match keyword.starts_with('#') {
                true => "put the line `grid` above a drawing, and start a comment with `;`".into(),
                false => choose_from(keyword, &KEYWORDS.map(|(known, _)| known)),
            };
            return Err(MapError::new(format!("a map has no `{keyword}` line"), help));
        };
        let misshapen = || {
            MapError::new(format!("this `{keyword}` line has the wrong values"), format!("write it like `{example}`"))
        };
        let (name, rest) = match (keyword, rest) {
            ("name", _) if self.renames.len() == MAX_RENAMES => {
                let cause = format!("the map has more than {MAX_RENAMES} `name` lines");
                return Err(MapError::new(cause, "give each `mark` line its final name"));
            }
            ("name", &[letter, name]) => {
                self.renames.push((letter, name, line));
                return Ok(());
            }
            ("room", &[name, kind, letter]) if letter.len() == 1 => {
                self.marked_rooms.push(([name, kind, letter], line));
                return Ok(());
            }
            ("room", &[name, kind, x, y]) => {
                let at = Vec2::new(number(x, example)?, number(y, example)?);
                self.plan.rooms.push(RoomLabel { name: name.into(), kind: kind.into(), at });
                return Ok(());
            }
            ("name" | "grid" | "room", _) => return Err(misshapen()),
            ("mark" | "route" | "terrain", [name, rest @ ..]) => (*name, rest),
            ("door", [rest @ .., state]) if ["open", "closed"].iter().any(|s| state.eq_ignore_ascii_case(s)) => {
                (*state, rest)
            }
            _ => ("", rest),
        };
        let numbers = rest.iter().map(|word| number(word, example)).collect::<Result<Vec<_>, _>>()?;
        let paired = numbers.chunks_exact(2).filter(|_| numbers.len() % 2 == 0);
        let points: Vec<_> = paired.map(Vec2::from_slice).collect();
        let chain = points.windows(2).map(|pair| Segment::new(pair[0], pair[1]));
        let polygon = || if let [a, b] = points[..] { rectangle(a.min(b), a.max(b)).to_vec() } else { points.clone() };
        let fresh = |taken: bool| if taken { Err(named_twice(keyword, name)) } else { Ok(()) };
        let plan = &mut self.plan;
        match (keyword, &points[..], &numbers[..]) {
            ("size", &[size], _) => {
                MapError::unless_within("size", size.min_element(), 1.0, MAX_COORDINATE)?;
                set_once(&mut self.size, keyword, size)?;
            }
            ("cell", _, &[cell]) => check_cell(cell).and_then(|()| set_once(&mut self.cell, keyword, cell))?,
            ("slope", _, &[slope]) => {
                MapError::unless_within("slope", slope, 0.01, 1000.0)?;
                set_once(&mut self.slope, keyword, slope)?;
            }
            ("wall", [_, _, ..], _) => plan.walls.extend(chain),
            ("cover", [_, _, ..], _) => plan.cover.extend(chain),
            ("block", [_, _, ..], _) => plan.solids.push(polygon()),
            ("water", [_, _, ..], _) => plan.pits.push(polygon()),
            ("door", [a, b], _) if a != b => {
                plan.doors.extend(chain.map(|span| Door { span, open: name.eq_ignore_ascii_case("open") }))
            }
            ("doorway", [a, b], _) if a != b => plan.doorways.extend(chain),
            ("window", [a, b], _) if a != b => plan.windows.extend(chain),
            ("mark", &[at], _) => fresh(plan.marks.insert(name.into(), at).is_some())?,
            ("route", [_, _, ..], _) => fresh(plan.routes.insert(name.into(), points.clone()).is_some())?,
            ("terrain", &[a, b], _) => {
                let unknown = || {
                    MapError::new(
                        format!("there is no terrain `{name}`"),
                        choose_from(name, &Terrain::ALL.map(Terrain::name)),
                    )
                };
                plan.terrain.push((Terrain::named(name).ok_or_else(unknown)?, rectangle(a.min(b), a.max(b))));
            }
            ("heights", _, [_, _, ..]) => {
                let fresh = Heights { columns: numbers.len(), values: Vec::new(), max_slope: DEFAULT_SLOPE };
                let heights = plan.heights.get_or_insert(fresh);
                if heights.columns != numbers.len() {
                    let cause =
                        format!("this row has {} heights, but the first has {}", numbers.len(), heights.columns);
                    return Err(MapError::new(cause, "give every `heights` line the same number of values"));
                }
                heights.values.extend(numbers);
                Grid::check_size(heights.columns, heights.values.len() / heights.columns)?;
            }
            _ => return Err(misshapen()),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Blueprint, MapError> {
        let mut take_mark = |letter: &str, line| {
            let missing = || MapError::new(format!("the grid has no mark `{letter}`"), "draw that letter in the grid");
            self.plan.marks.shift_remove(letter).ok_or_else(|| missing().on(line))
        };
        for ([name, kind, letter], line) in self.marked_rooms {
            self.plan.rooms.push(RoomLabel { name: name.into(), kind: kind.into(), at: take_mark(letter, line)? });
        }
        // All are taken out before any is put back, so that two marks can swap names.
        let mut renamed = Vec::new();
        for (letter, name, line) in self.renames {
            renamed.push((name, take_mark(letter, line)?, line));
        }
        for (name, at, line) in renamed {
            if self.plan.marks.insert(name.into(), at).is_some() {
                return Err(named_twice("mark", name).on(line));
            }
        }
        if let (Some(heights), Some(slope)) = (&mut self.plan.heights, self.slope) {
            heights.max_slope = slope;
        }
        match self.size {
            Some(size) => self.plan.frame = rectangle(Vec2::ZERO, size),
            None => self.plan.fit_frame(),
        }
        Ok(self.plan)
    }
}

fn named_twice(what: &str, name: &str) -> MapError {
    MapError::new(format!("there is already a {what} named `{name}`"), "rename one of them")
}

/// Sets what a map may say only once, or else say again alike.
fn set_once<T: PartialEq + Copy>(setting: &mut Option<T>, keyword: &str, value: T) -> Result<(), MapError> {
    if *setting.get_or_insert(value) == value {
        return Ok(());
    }
    Err(MapError::new(format!("an earlier line gives another `{keyword}`"), "remove one of them"))
}

/// Whether a line is a keyword and its values, which in a drawing would be taken for marks.
fn is_statement(line: &str) -> bool {
    let words: Vec<_> = words(line).take(2).collect();
    words.len() == 2 && KEYWORDS.iter().any(|(keyword, _)| keyword.eq_ignore_ascii_case(words[0]))
}

fn number(word: &str, example: &str) -> Result<f32, MapError> {
    match word.parse::<f32>() {
        Ok(number) if number.abs() <= MAX_COORDINATE => Ok(number),
        Ok(_) => {
            Err(MapError::new(format!("`{word}` is out of range"), format!("keep numbers within ±{MAX_COORDINATE}")))
        }
        Err(_) => {
            let odd = word.chars().find(|c| !c.is_ascii()).map(|c| format!(": it holds {}", quoted(c)));
            Err(MapError::new(
                format!("`{word}` is not a number{}", odd.unwrap_or_default()),
                format!("write the line like `{example}`"),
            ))
        }
    }
}
