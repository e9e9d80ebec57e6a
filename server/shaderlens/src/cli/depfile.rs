//! The rule that tells Make and Ninja when to compile again.

use std::path::Path;

pub fn rule<'a>(target: &Path, inputs: impl Iterator<Item = &'a Path>) -> String {
    format!("{}:{}\n", escaped(target), inputs.map(|path| format!(" {}", escaped(path))).collect::<String>())
}

fn escaped(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    path.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}
