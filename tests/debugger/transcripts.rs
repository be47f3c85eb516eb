//! Transcripts: commands go through a pipe, and all that is printed must be as recorded.
//!
//! To record them anew, set `UPDATE_TRANSCRIPTS=1`, and read the difference.

use std::fs;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What a transcript's `$ mindfield` line and its `>` commands give, in the transcript's form.
fn play(transcript: &str) -> String {
    let (first, mut commands) = (transcript.lines().next().unwrap(), String::new());
    for line in transcript.lines().skip(1) {
        let typed = if mindfield_grammar::is_unfinished(&commands) { Some(line) } else { line.strip_prefix("> ") };
        commands.extend(typed.map(|typed| format!("{typed}\n")));
    }
    let arguments: Vec<_> = first.split_whitespace().skip(2).collect();
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(commands.as_bytes()).unwrap();
    drop(writer);
    let mut printed = tempfile::tempfile().unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_mindfield"));
    command.args(&arguments).args((arguments[0] == "repl").then_some("--echo")).current_dir(project(""));
    let status = command
        .stdin(reader)
        .stdout(printed.try_clone().unwrap())
        .stderr(printed.try_clone().unwrap())
        .status()
        .unwrap();
    let mut text = format!("{first}\n");
    printed.rewind().and_then(|()| printed.read_to_string(&mut text)).unwrap();
    assert_eq!(status.code(), Some(text.contains("error: ").into()), "{text}");
    text
}

fn compare(path: &Path, recorded: &str, played: &str) {
    if std::env::var_os("UPDATE_TRANSCRIPTS").is_some() {
        fs::write(path, played).unwrap();
    } else {
        let differing = recorded.lines().zip(played.lines()).find(|(recorded, played)| recorded != played);
        assert!(recorded == played, "{} differs at {differing:#?}:\n{played}", path.display());
    }
}

fn transcripts() -> Vec<(PathBuf, String)> {
    let files = ["tests/debugger", "tests/check"].into_iter().flat_map(|folder| fs::read_dir(project(folder)).unwrap());
    let paths = files.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "txt"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_transcript_is_repeated() {
    transcripts().iter().for_each(|(path, recorded)| compare(path, recorded, &play(recorded)));
}

/// A block that begins with `>` goes on with the session of the block before it.
#[test]
fn the_walk_through_is_a_transcript() {
    let path = project("docs/modelling/debugging.md");
    let page = fs::read_to_string(&path).unwrap();
    let (mut pieces, mut session) = (page.split("```").map(str::to_owned).collect::<Vec<_>>(), String::new());
    for block in pieces.iter_mut().skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        if body.starts_with("$ mindfield") {
            session.clear();
        } else if !body.starts_with("> ") {
            continue;
        }
        let played = play(&(session.clone() + body));
        *block = format!("{language}\n{}", &played[session.len()..]);
        session = played;
    }
    assert!(!session.is_empty());
    compare(&path, &page, &pieces.join("```"));
}

#[test]
fn every_short_command_is_in_a_test_and_in_the_manual() {
    let list = play("$ mindfield repl\n> help");
    let manual = fs::read_to_string(project("docs/modelling/debugging.md")).unwrap();
    let tested: String = transcripts().into_iter().map(|(_, text)| text).collect();
    for name in list.lines().skip(2).map_while(|line| line.split_whitespace().next()) {
        assert!(manual.contains(&format!("`{name}")), "the manual lacks `{name}`");
        assert!(tested.contains(&format!("\n> {name}")), "no transcript has `{name}`");
    }
}
