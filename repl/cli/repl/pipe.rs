//! Reading commands from a pipe or a file.

use std::io::BufRead;

use mindfield_grammar::{MAX_NESTING, Source, is_unfinished};
use mindfield_study::Result;

use super::console::unreadable;
use super::desk::Desk;
use crate::debugger::Renderer;

/// The brackets and the quote that whole lines leave open, which stand in for them so that a long form is not read
/// again at each line. Lists that nest too deeply count as closed, for the reader to refuse.
fn still_open(lines: String) -> String {
    if !is_unfinished(&lines) {
        return String::new();
    }
    let most = lines.matches('(').count();
    let open = [("", ""), ("\"", "\""), ("|", "|"), ("#|", "|#")].into_iter().find_map(|(opener, closer)| {
        let needs_more = |&brackets: &usize| is_unfinished(&format!("{lines}{closer}{}", ")".repeat(brackets)));
        let depth = (!needs_more(&most)).then(|| Vec::from_iter(0..most).partition_point(needs_more))?;
        Some(if depth > MAX_NESTING { String::new() } else { "(".repeat(depth) + opener })
    });
    open.unwrap_or(lines)
}

/// Takes commands to the end of the input, repeating each if `echo`.
pub fn read_commands(mut input: impl BufRead, echo: bool, desk: &Desk) -> Result {
    let (mut command, mut open, mut bytes) = (String::new(), String::new(), Vec::new());
    while !desk.take().1.has_quit() {
        bytes.clear();
        let limited = &mut std::io::Read::take(&mut input, mindfield_grammar::MAX_FILE_BYTES);
        let is_last = limited.read_until(b'\n', &mut bytes).map_err(|cause| unreadable(&cause))? == 0;
        if bytes.contains(&0) {
            return Err(unreadable(&"the input is not plain text"));
        }
        let line = Source::decode("", &bytes);
        command += line.text();
        open = still_open(open + line.text());
        if is_last || open.is_empty() {
            if echo && !command.trim().is_empty() {
                desk.take().1.show(|renderer| renderer.lines(&format!("> {}", command.trim())));
            }
            desk.execute(&std::mem::take(&mut command))?;
        }
        if is_last {
            break;
        }
    }
    desk.take().1.show(Renderer::end_line);
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_is_left_open_ends_where_the_whole_text_does(lines in prop::collection::vec(r#"[()"|#;'\\a ]{0,6}"#, 1..8)) {
            let (mut whole, mut open) = (String::new(), String::new());
            // The space keeps a backslash from carrying a name over the line's end, which no stand-in records.
            for line in lines.iter().map(|line| format!("{line} \n")) {
                whole += &line;
                open = still_open(open + &line);
                prop_assert_eq!(!open.is_empty(), is_unfinished(&whole), "{:?}", whole);
            }
        }
    }
}
