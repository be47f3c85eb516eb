//! `mindfield new`: a bundled scenario or model, copied out to edit.

use std::path::{Path, PathBuf};

use mindfield_grammar::Diagnostic;
use mindfield_study::Result;
use mindfield_study::output::OutputFile;

use crate::cli::output;

/// Copy a bundled scenario or model, with the files that it needs, into a folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield new my-study --from hallway")]
pub struct Args {
    /// The folder to fill; it is made if need be, and no file in it is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The bundled scenario or model to start from
    #[arg(long, value_name = "NAME", default_value = "hallway")]
    from: String,
}

/// Runs the subcommand.
pub fn run(args: Args) -> Result {
    let files = mindfield_scenario::bundled_with_dependencies(&args.from)?;
    let files: Vec<_> = files.into_iter().map(|(path, contents)| (args.folder.join(path), contents)).collect();
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Diagnostic::error("file::exists", format!("`{}` is already there", path.display()))
            .with_help("name a new folder, or move that file away; nothing was written"));
    }
    let mut made = Vec::new();
    if let Err(fault) = files.iter().try_for_each(|(path, contents)| write(path, contents, &mut made)) {
        // What cannot be removed either is left, and the first fault is the one to tell.
        made.iter().rev().for_each(|path| _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir(path)));
        return Err(fault);
    }
    let listing: String = files.iter().map(|(path, _)| format!("{}\n", path.display())).collect();
    output::print(&listing)?;
    if let Some((first, _)) = files.first() {
        let is_scenario = first.extension().is_some_and(|extension| extension == "toml");
        let path = first.display().to_string();
        let path = super::shell::quoted(&path);
        output::note(&format!("next: mindfield {} {path}", if is_scenario { "sim" } else { "check" }));
    }
    Ok(())
}

/// Writes a file, and adds it to `made` after any folders that it needed.
fn write(path: &Path, contents: &[u8], made: &mut Vec<PathBuf>) -> Result {
    let folders: Vec<_> = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()).collect();
    for folder in folders.into_iter().rev().filter(|folder| !folder.is_dir()) {
        std::fs::create_dir(folder).map_err(|cause| mindfield_study::output::cannot_write(folder, &cause))?;
        made.push(folder.to_owned());
    }
    OutputFile::claim(path)?.write(contents)?;
    made.push(path.to_owned());
    Ok(())
}
