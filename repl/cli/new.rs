//! `mindfield new`: a bundled scenario or model, copied out to edit.

use std::path::PathBuf;

use mindfield_grammar::Diagnostic;

use crate::output::{self, Outcome, OutputFile};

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
pub fn run(args: Args) -> Outcome {
    let files = mindfield_scenario::bundled_with_dependencies(&args.from)?;
    let files: Vec<_> = files.into_iter().map(|(path, contents)| (args.folder.join(path), contents)).collect();
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Diagnostic::error("file::exists", format!("`{}` is already there", path.display()))
            .with_help("name a new folder, or move that file away; nothing was written"));
    }
    let mut listing = String::new();
    for (path, contents) in &files {
        let folder = path.parent().unwrap_or(&args.folder);
        std::fs::create_dir_all(folder).map_err(|cause| output::cannot_write(folder, &cause))?;
        OutputFile::claim(path)?.write(contents)?;
        listing += &format!("{}\n", path.display());
    }
    output::print(&listing)?;
    if let Some((first, _)) = files.first() {
        let is_scenario = first.extension().is_some_and(|extension| extension == "toml");
        let path = first.display().to_string();
        let path = crate::pages::quoted(&path);
        output::note(&format!("next: mindfield {} {path}", if is_scenario { "sim" } else { "check" }));
    }
    Ok(())
}
