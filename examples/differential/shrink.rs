//! Making a differing model small, by removing whatever the difference does not need.

use std::ops::Range;

use crate::compare::{ActR, Comparison};

/// A smaller file on which the runtimes still differ, and that earns no new kind of warning.
pub fn shrink(act_r: &ActR, file: &str, first: &Comparison) -> std::io::Result<String> {
    let still_differ = |files: Vec<String>| -> std::io::Result<Vec<bool>> {
        let holds = |it: Comparison| {
            it.difference.is_some() && !it.act_r_failed() && it.warnings.iter().all(|it| first.warnings.contains(it))
        };
        Ok(act_r.compare(&files)?.into_iter().map(holds).collect())
    };
    let mut lines: Vec<_> = file.lines().collect();
    // Whole forms go first, since each takes many statements with it.
    for deepest in [2, usize::MAX] {
        loop {
            let pieces = pieces(&lines, deepest);
            let text = |gone: &[Range<usize>]| without(&lines, gone).join("\n") + "\n";
            let alone = still_differ(pieces.chunks(1).map(text).collect())?;
            let spare: Vec<_> = pieces.into_iter().zip(alone).filter_map(|(it, spare)| spare.then_some(it)).collect();
            let counts = std::iter::successors(Some(spare.len()), |count| Some(count * 2 / 3));
            let counts: Vec<_> = counts.take_while(|&count| count > 0).collect();
            let together = still_differ(counts.iter().map(|&count| text(&spare[..count])).collect())?;
            let Some((&count, _)) = counts.iter().zip(together).find(|(_, holds)| *holds) else { break };
            lines = without(&lines, &spare[..count]);
        }
    }
    Ok(lines.join("\n") + "\n")
}

fn without<'a>(lines: &[&'a str], gone: &[Range<usize>]) -> Vec<&'a str> {
    let kept = lines.iter().enumerate().filter(|(at, _)| !gone.iter().any(|range| range.contains(at)));
    kept.map(|(_, line)| *line).collect()
}

/// The runs of lines whose parentheses balance, and that are indented by at most `deepest`, last first. What keeps
/// one file of a batch apart from the next is left out.
fn pieces(lines: &[&str], deepest: usize) -> Vec<Range<usize>> {
    const KEPT: [&str; 5] = ["(clear-all", ":seed (", "==>", "act-r-command", "require-extra"];
    let opened = |line: &str| line.matches('(').count() as i64 - line.matches(')').count() as i64;
    let piece = |start: usize| {
        let (line, mut depth) = (lines[start], 0);
        let length = lines[start..].iter().position(|line| {
            depth += opened(line);
            depth <= 0
        })?;
        let shallow = line.len() - line.trim_start().len() <= deepest;
        (shallow && opened(line) >= 0 && !KEPT.iter().any(|kept| line.contains(kept)))
            .then(|| start..start + length + 1)
    };
    (0..lines.len()).rev().filter_map(piece).collect()
}
