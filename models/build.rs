//! Lists every rule, scenario and map file under this folder, for `lib.rs` to include.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

/// What belongs to the crate itself, or is added by `cargo package`.
const NOT_MODELS: [&str; 6] = ["Cargo.toml", "Cargo.toml.orig", "Cargo.lock", "build.rs", "lib.rs", "target"];

fn collect(folder: &Path, prefix: &str, found: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || name.ends_with('~') || NOT_MODELS.contains(&name.as_str()) {
            continue;
        }
        if entry.path().is_dir() {
            collect(&entry.path(), &format!("{prefix}{name}/"), found)?;
        } else {
            found.push(format!("{prefix}{name}"));
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=.");
    let mut paths = Vec::new();
    collect(Path::new("."), "", &mut paths)?;
    paths.sort();
    let mut table = String::from("&[\n");
    for path in paths {
        writeln!(table, "({path:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), table + "]")?)
}
