//! Getting the text of a file, however it was saved.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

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
        read_bytes(path, MAX_FILE_BYTES as u64)
    }
}

fn read_bytes(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever, so look first.
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(ErrorKind::IsADirectory.into());
    }
    if !metadata.is_file() {
        let what = "it is a pipe, a socket or a device, not a regular file";
        return Err(io::Error::new(ErrorKind::Unsupported, what));
    }
    let mut bytes = Vec::new();
    if metadata.len() > most
        || fs::File::open(path)?.take(most.saturating_add(1)).read_to_end(&mut bytes)? as u64 > most
    {
        return Err(ErrorKind::FileTooLarge.into());
    }
    Ok(bytes)
}

/// The text of a file in UTF-8, UTF-16 or a legacy encoding, with no byte-order mark and with
/// `\n` for each line's end.
///
/// # Errors
/// If the file cannot be read, or is not text.
pub fn read_text(path: &Path, files: &dyn Files) -> Result<String, Diagnostic> {
    read_decoded(path, files).map(|decoded| decoded.plain())
}

/// A file's characters as they stand, with any byte-order mark and with its own line ends.
pub(crate) struct Decoded {
    pub text: String,
    /// By its name in the WHATWG's Encoding Standard.
    pub encoding: &'static str,
}

impl Decoded {
    /// As [`read_text`] gives it.
    pub(crate) fn plain(&self) -> String {
        // Old DOS programs end a file with Ctrl-Z.
        let text = self.text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
    }
}

pub(crate) fn read_decoded(path: &Path, files: &dyn Files) -> Result<Decoded, Diagnostic> {
    text_of(path, files.read(path), MAX_FILE_BYTES as u64)
}

/// As [`read_text`] from the [`Disk`], for a file that may be larger than any input.
///
/// # Errors
/// If the file cannot be read, is not text, or has more than `most_bytes`.
pub fn read_text_up_to(path: &Path, most_bytes: u64) -> Result<String, Diagnostic> {
    text_of(path, read_bytes(path, most_bytes), most_bytes).map(|decoded| decoded.plain())
}

pub(crate) fn read_binary(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    explained(path, Disk.read(path), MAX_FILE_BYTES as u64).map_err(|fault| fault.in_file(path))
}

fn text_of(path: &Path, read: io::Result<Vec<u8>>, most: u64) -> Result<Decoded, Diagnostic> {
    explained(path, read, most).and_then(|bytes| decode(&bytes)).map_err(|it| it.in_file(path))
}

fn explained(path: &Path, read: io::Result<Vec<u8>>, most: u64) -> Result<Vec<u8>, Diagnostic> {
    read.map_err(|error| {
        let unreadable = |fix| Diagnostic::new(format!("the file cannot be read: {error}"), fix);
        match error.kind() {
            ErrorKind::NotFound => Diagnostic::new("there is no such file", missing_file_fix(path)),
            ErrorKind::IsADirectory => Diagnostic::new("this is a folder", "name a file inside it"),
            ErrorKind::FileTooLarge => too_large(most),
            ErrorKind::Unsupported => unreadable("save the text to a file, and name that"),
            _ => unreadable("check the path and the file's permissions"),
        }
    })
}

pub(crate) fn too_large(most_bytes: u64) -> Diagnostic {
    let message = format!("the file is larger than the limit of {} MiB", most_bytes >> 20);
    Diagnostic::new(message, "check that this is the file you meant, or make it smaller")
}

pub(crate) fn missing_file_fix(path: &Path) -> String {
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

fn decode(bytes: &[u8]) -> Result<Decoded, Diagnostic> {
    // Lines of ASCII tell the detector nothing, and it reads only a few megabytes a second.
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&lines.flatten().copied().collect::<Vec<u8>>(), true);
    // The hint favours Windows-1252. Without it, a lone `tête` is read in another code page.
    let (text, encoding, damaged) = detector.guess(Some(b"fr"), Utf8Detection::Allow).decode(bytes);
    if text.contains('\0') || (damaged && encoding.name() != "UTF-8") {
        let message = "the file is a workbook or other binary file, or is in UTF-32, \
                       or in UTF-16 that is damaged or has no byte-order mark";
        return Err(Diagnostic::new(message, "save it as UTF-8 text"));
    }
    let marked =
        [&b"\xef\xbb\xbf"[..], b"\xff\xfe", b"\xfe\xff"].iter().any(|it| bytes.starts_with(it));
    let mark = if marked { "\u{feff}" } else { "" };
    Ok(Decoded { text: format!("{mark}{text}"), encoding: encoding.name() })
}
