//! Declares a module for each folder that has a `set.rs`, and within it one for each file, so that a new
//! detector or set needs no edit anywhere else.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=.");
    let mut modules = String::new();
    for folder in sorted_entries(Path::new(&env::var("CARGO_MANIFEST_DIR")?))? {
        if !folder.join("set.rs").is_file() {
            continue;
        }
        writeln!(modules, "pub mod {} {{ pub use set::SET;", module_name(&folder))?;
        for file in sorted_entries(&folder)? {
            // Editors leave hidden lock files beside the ones that they have open.
            if file.extension().is_some_and(|ending| ending == "rs") && !module_name(&file).starts_with("r#.")
            {
                writeln!(modules, "#[path = {file:?}] pub mod {};", module_name(&file))?;
            }
        }
        writeln!(modules, "}}")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("sets.rs"), modules)?)
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// A raw identifier, so that a file may be called `loop.rs`.
fn module_name(path: &Path) -> String {
    format!("r#{}", path.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_"))
}
