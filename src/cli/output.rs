//! Standard output, standard error and the files that a command writes.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice, stream::RawStream};
use serde::Serialize;
use tempfile::TempPath;

use super::status::Stop;
use crate::report::Style;

const TERMINAL_WIDTH: usize = 100;

/// The style for what is given to `print`.
pub fn style() -> Style {
    style_of(&io::stdout())
}

/// The style for what is given to `note`.
pub fn note_style() -> Style {
    style_of(&io::stderr())
}

fn style_of(stream: &impl RawStream) -> Style {
    Style {
        colour: AutoStream::choice(stream) != ColorChoice::Never,
        width: stream.is_terminal().then_some(TERMINAL_WIDTH),
    }
}

/// Writes to standard output.
pub fn print(text: &str) -> Result<(), Stop> {
    print_with(|output| output.write_all(text.as_bytes()))
}

pub fn print_json(value: &impl Serialize) -> Result<(), Stop> {
    print_with(|output| {
        serde_json::to_writer_pretty(&mut *output, value)?;
        output.write_all(b"\n")
    })
}

fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Stop> {
    let mut output = BufWriter::new(AutoStream::always(io::stdout().lock()));
    match write(&mut output).and_then(|()| output.flush()) {
        // A reader such as `head` has seen enough. The exit status still tells the verdict.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|error| Stop::Usage(format!("cannot write the output: {error}"))),
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn note(text: &str) {
    let _ = AutoStream::always(io::stderr().lock()).write_all(text.as_bytes());
}

/// Replaces a file in one step, so that it is never seen, or left, half written.
pub fn write_file(path: &str, contents: &[u8]) -> Result<(), Stop> {
    write_files([(path, contents)])
}

/// Replaces several files, but none until all are written out beside their places.
pub fn write_files<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<(), Stop> {
    let mut staged = Vec::new();
    for (path, contents) in files {
        if Path::new(path).metadata().is_ok_and(|it| !it.is_file()) {
            // A device or a pipe must be written to, not replaced.
            std::fs::write(path, contents).map_err(|error| unwritable(path, &error))?;
        } else {
            staged.push((
                path,
                stage(path, contents).map_err(|error| unwritable(path, &error))?,
            ));
        }
    }
    for (path, (file, target)) in staged {
        file.persist(target)
            .map_err(|it| unwritable(path, &it.error))?;
    }
    Ok(())
}

/// Writes a new file in one step, and fails if there is one of that name.
pub fn create_file(path: &str, contents: &[u8]) -> Result<(), Stop> {
    let created = stage(path, contents).and_then(|(file, _)| Ok(file.persist_noclobber(path)?));
    created.map_err(|error| unwritable(path, &error))
}

/// Writes the contents beside the file that a path leads to, and gives that file's own path too.
fn stage(path: &str, contents: &[u8]) -> io::Result<(TempPath, PathBuf)> {
    let permissions = Path::new(path).metadata().ok().map(|it| it.permissions());
    if permissions.as_ref().is_some_and(|it| it.readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    // Replacing a link's target keeps the link.
    let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let folder = target.parent().unwrap_or(Path::new(""));
    // Unlike a temporary file, this one gets the permissions that any new file would.
    let mut file =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    Ok((file.into_temp_path(), target))
}

fn unwritable(path: &str, error: &io::Error) -> Stop {
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
        kind => kind.to_string(),
    };
    Stop::Usage(format!("cannot write `{path}`: {reason}"))
}
