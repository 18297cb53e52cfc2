//! Getting the text of a file, however it was saved.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::diagnostic::quoted;
use crate::limits::MAX_FILE_BYTES;
use crate::{Diagnostic, nearest};

/// Where the readers get their files.
pub trait Files: Sync {
    /// The bytes of a file.
    ///
    /// # Errors
    /// If there is no such file, or it cannot be read.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

/// The file system. It gives regular files of at most [`MAX_FILE_BYTES`].
#[derive(Debug, Clone, Copy)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Opening a pipe would wait for ever, so look first.
        let metadata = fs::metadata(path)?;
        if metadata.is_dir() {
            return Err(ErrorKind::IsADirectory.into());
        }
        if !metadata.is_file() {
            let what = "it is a pipe, a socket or a device, not a regular file";
            return Err(io::Error::new(ErrorKind::Unsupported, what));
        }
        let most = MAX_FILE_BYTES as u64;
        let mut bytes = Vec::new();
        if metadata.len() > most
            || fs::File::open(path)?.take(most + 1).read_to_end(&mut bytes)? > MAX_FILE_BYTES
        {
            return Err(ErrorKind::FileTooLarge.into());
        }
        Ok(bytes)
    }
}

/// The text of a file in UTF-8, UTF-16 or a legacy encoding, with no byte-order mark and with
/// `\n` for each line's end.
///
/// # Errors
/// If the file cannot be read, or is not text.
pub fn read_text(path: &Path, files: &dyn Files) -> Result<String, Diagnostic> {
    let bytes = files.read(path).map_err(|error| unreadable(path, &error));
    bytes.and_then(|bytes| decode(&bytes)).map_err(|fault| fault.in_file(path))
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    match error.kind() {
        ErrorKind::NotFound => Diagnostic::new("there is no such file", missing_file_fix(path)),
        ErrorKind::IsADirectory => Diagnostic::new("this is a folder", "name a file inside it"),
        ErrorKind::FileTooLarge => too_large(),
        ErrorKind::Unsupported => Diagnostic::new(
            format!("the file cannot be read: {error}"),
            "save the text to a file, and name that",
        ),
        _ => Diagnostic::new(
            format!("the file cannot be read: {error}"),
            "check the path and the file's permissions",
        ),
    }
}

pub(crate) fn too_large() -> Diagnostic {
    Diagnostic::new(
        format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20),
        "check that this is the file you meant, or make it smaller",
    )
}

fn missing_file_fix(path: &Path) -> String {
    let siblings: Vec<String> = fs::read_dir(Path::new(".").join(folder_of(path)))
        .into_iter()
        .flatten()
        .take(10_000)
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .collect();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match nearest(&name, siblings.iter().map(String::as_str)) {
        Some(meant) if meant != name => format!("did you mean {}?", quoted(meant)),
        _ => "check the path".into(),
    }
}

/// The folder that a file's relative paths start from.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

pub(crate) fn decode(bytes: &[u8]) -> Result<String, Diagnostic> {
    let encoding = encoding_of(bytes);
    let (text, damaged) = encoding.decode_with_bom_removal(bytes);
    // Old DOS programs end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    if text.contains('\0') || (damaged && encoding != UTF_8) {
        let what = match bytes {
            [b'P', b'K', 3, 4, ..] => "a zip archive or a spreadsheet workbook",
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => "in the UTF-32 encoding",
            _ => "binary, or damaged in its encoding",
        };
        return Err(Diagnostic::new(format!("the file is {what}"), "save it as UTF-8 text"));
    }
    Ok(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((marked, _)), _) => marked,
        (None, [1..=0x7f, 0, _, 0, ..]) => UTF_16LE,
        (None, [0, 1..=0x7f, 0, ..]) => UTF_16BE,
        // Other encodings are almost never valid UTF-8, while editors often leave a stale label.
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => declared_encoding(bytes).unwrap_or(WINDOWS_1252),
    }
}

/// The legacy encoding that an XML declaration names.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let declaration = head.split_once("<?xml")?.1.split_once("?>")?.0;
    let label = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Encoding::for_label(label.as_bytes())
        .filter(|&named| named != UTF_8 && named.is_ascii_compatible())
}
