//! Every command that the README and the manual show in a `console` block runs, in order, in a scratch folder.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

/// Counts that only make a command take longer, with the most that a test gives each.
const SHORTENED: [(&str, u32); 3] = [("--trials", 2), ("--runs", 2), ("--evaluations", 20)];

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root.join("README.md")]).collect()
}

fn commands(page: &str) -> Vec<String> {
    let blocks = page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
    let joined: Vec<_> = blocks.map(|block| block.replace("\\\n", " ")).collect();
    let lines = joined.iter().flat_map(|block| block.lines()).filter_map(|line| line.strip_prefix("$ "));
    // Installing and building are tried by `.ci/run`.
    lines.filter(|line| !["cargo ", "pip "].iter().any(|tool| line.starts_with(tool))).map(shortened).collect()
}

fn shortened(command: &str) -> String {
    let mut words: Vec<_> = command.split(' ').map(str::to_owned).collect();
    if let Some(at) = words.windows(2).position(|pair| pair == ["mindfield", "compare"])
        && !command.contains("--trials")
    {
        words.insert(at + 2, "--trials 2".to_owned());
    }
    for at in 1..words.len() {
        if let (Some((_, most)), Ok(count)) =
            (SHORTENED.iter().find(|it| it.0 == words[at - 1]), words[at].parse::<u32>())
        {
            words[at] = count.min(*most).to_string();
        }
    }
    words.join(" ")
}

#[cfg(unix)]
fn try_page(page: &Path) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    for shown in ["models", "docs", "tests", "benches"] {
        std::os::unix::fs::symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join(shown), folder.path().join(shown))
            .unwrap();
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_mindfield")).parent().unwrap().display();
    let script = commands(&std::fs::read_to_string(page).unwrap()).join("\n");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-exc", &script]).current_dir(folder.path()).env("HOME", folder.path());
    let run = shell.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap())).output().unwrap();
    (!run.status.success()).then(|| format!("{}:\n{}", page.display(), String::from_utf8_lossy(&run.stderr)))
}

#[cfg(unix)]
#[test]
fn every_command_that_is_shown_runs() {
    let faults: Vec<_> = pages().par_iter().filter_map(|page| try_page(page)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_link_between_pages_leads_somewhere_and_the_readme_lists_every_page() {
    let readme = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("README.md")).unwrap();
    for page in pages() {
        let (text, name) = (std::fs::read_to_string(&page).unwrap(), page.file_name().unwrap().to_string_lossy());
        assert!(name == "README.md" || readme.contains(&format!("(docs/{name})")), "the README does not list {name}");
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(page.with_file_name(target).exists(), "{name} links to {target}, which is not there");
        }
    }
}
