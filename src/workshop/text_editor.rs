//! Opens a file in the user's own text editor, at a line where that can be asked for.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::files::FileError;

/// Tried in order. Whatever the system does with a `.lua` file comes last, since that knows no lines.
const KNOWN: [&str; 7] = [
    "code --goto {file}:{line}",
    "codium --goto {file}:{line}",
    "zed {file}:{line}",
    "subl {file}:{line}",
    "kate --line {line} {file}",
    "gedit +{line} {file}",
    crate::platform::OPEN_TEXT,
];

/// `command` is the user's choice. The file is always one argument, and no shell sees it.
pub fn open_text(command: Option<&str>, file: &Path, line: usize) -> Result<(), FileError> {
    let file = std::path::absolute(file).map_err(|error| FileError::new(file, error))?;
    let started = match command {
        Some(command) => {
            start(command, &file, line).map_err(|error| format!("cannot start '{command}': {error}"))
        }
        None => KNOWN
            .iter()
            .find_map(|known| start(known, &file, line).ok())
            .ok_or("found no text editor".to_owned()),
    };
    started.map_err(|cause| FileError::new(&file, format!("{cause}; name yours under Ops > Text editor")))
}

fn start(command: &str, file: &Path, line: usize) -> std::io::Result<()> {
    let template =
        if crate::platform::BACKSLASH_ESCAPES { command.to_owned() } else { command.replace('\\', "\\\\") };
    let mut words = shlex::split(&template).ok_or_else(|| std::io::Error::other("a quote is not closed"))?;
    words.extend((!command.contains("{file}")).then(|| "{file}".to_owned()));
    let fill =
        |word: &String| word.replace("{line}", &line.to_string()).replace("{file}", &file.to_string_lossy());
    let mut child = Command::new(fill(&words[0]))
        .args(words[1..].iter().map(fill))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .spawn()?;
    std::thread::spawn(move || child.wait());
    Ok(())
}
