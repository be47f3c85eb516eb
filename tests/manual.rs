//! Every command that the README and the manual show in a `console` block runs, in order, in a scratch folder.
//! The commands that their prose names, and their links, must exist.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::support::stdout_of;

/// Counts that only make a command take longer, with the most that a test gives each.
const SHORTENED: [(&str, u32); 3] = [("--trials", 2), ("--runs", 2), ("--generations", 20)];

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (mut pages, mut folders) = (vec![root.join("README.md")], vec![root.join("docs")]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|it| it == "md") {
                pages.push(path);
            }
        }
    }
    pages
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
    let lines = format!("set -ex\n{}", commands(&std::fs::read_to_string(page).unwrap()).join("\n"));
    let run = crate::support::script(folder.path(), &lines).env("HOME", folder.path()).output().unwrap();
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
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let readme = std::fs::read_to_string(root.join("README.md")).unwrap();
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let name = page.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
        assert!(name == "README.md" || readme.contains(&format!("({name})")), "the README does not list {name}");
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = if anchor.is_empty() { file.exists() } else { anchors(&file).iter().any(|it| it == anchor) };
            assert!(is_there, "{name} links to {target}, which is not there");
        }
    }
}

/// What a link can name in a page: each heading in lower case, with hyphens for spaces and no other punctuation.
fn anchors(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap_or_default().to_lowercase();
    let headings = text.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_matches(['#', ' ']));
    headings.map(|it| it.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")).collect()
}

#[test]
fn every_option_that_the_prose_gives_a_command_is_one_of_its_own() {
    let subcommands = |help: &str| -> Vec<String> {
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        listed.map_while(|line| line.split_whitespace().next()).map(str::to_owned).collect()
    };
    let top = stdout_of(&["--help"]);
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let quoted = text.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2));
        for command in quoted.filter(|command| command.contains(" --")) {
            let words: Vec<_> = command.trim_start_matches("mindfield ").split_whitespace().collect();
            let (mut help, mut depth) = (top.clone(), 0);
            while subcommands(&help).iter().any(|name| name == words[depth]) {
                depth += 1;
                help = stdout_of(&[&words[..depth], &["--help"]].concat());
            }
            for option in words.iter().filter(|word| depth > 0 && word.starts_with("--")) {
                assert!(help.split_whitespace().any(|word| word == *option), "{}: `{command}`", page.display());
            }
        }
    }
}

/// The tutorial has a test of its own, which runs all its blocks.
#[test]
fn no_command_is_shown_in_a_block_that_is_not_run() {
    for page in pages().iter().filter(|page| !page.ends_with("tutorial.md")) {
        let text = std::fs::read_to_string(page).unwrap();
        let blocks = text.split("```").skip(1).step_by(2).filter(|block| !block.starts_with("console\n"));
        let untried = blocks.flat_map(str::lines).find(|line| line.trim_start_matches("$ ").starts_with("mindfield "));
        assert_eq!(untried, None, "{} should show this in a `console` block", page.display());
    }
}
