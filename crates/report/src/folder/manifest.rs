//! The list of the files that we wrote, which are the only ones that we replace or delete.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use model::Diagnostic;

use super::{inside, write_atomically};

// Not hidden, since CI systems leave hidden files out of artifacts.
const FILE: &str = "harness-files.txt";
const HEADER: &str = "# harness files, format 1: CRC-32, size and path of each file that it wrote";

/// Tells a file as we wrote it from one that a user has changed or put in its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) struct Checksum {
    crc: u32,
    size: u64,
}

impl Checksum {
    /// `None` unless there is an ordinary, readable file.
    pub(super) fn of_file(path: &Path) -> Option<Self> {
        let file = path.is_file().then(|| fs::File::open(path).ok())??;
        let mut summing = Summing::new(io::sink());
        io::copy(&mut io::BufReader::with_capacity(1 << 16, file), &mut summing).ok()?;
        Some(summing.checksum)
    }
}

/// Takes the checksum of what passes through it.
pub(super) struct Summing<W> {
    out: W,
    pub(super) checksum: Checksum,
}

impl<W> Summing<W> {
    pub(super) fn new(out: W) -> Self {
        Self { out, checksum: Checksum::default() }
    }
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum.crc);
        hasher.update(&bytes[..written]);
        self.checksum.crc = hasher.finalize();
        self.checksum.size += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Paths with their checksums. While a file is being replaced, it is listed with both.
#[derive(Debug, Default)]
pub(super) struct Manifest {
    pub(super) entries: BTreeSet<(String, Checksum)>,
}

impl Manifest {
    pub(super) fn exists(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// A line that makes no sense is passed over: it can only make us touch less.
    pub(super) fn read(folder: &Path) -> Result<Self, Diagnostic> {
        let path = inside(folder, FILE)?;
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = path.is_file().then(|| fs::read_to_string(&path).ok()).flatten();
        let mut lines = text.as_deref().unwrap_or_default().lines();
        if lines.next() != Some(HEADER) {
            return Err(not_ours(&path));
        }
        Ok(Self { entries: lines.filter_map(parse_entry).collect() })
    }

    pub(super) fn write(&self, folder: &Path) -> Result<(), Diagnostic> {
        let line =
            |(path, sum): &(String, Checksum)| format!("{:08x} {} {path}\n", sum.crc, sum.size);
        let lines: String = self.entries.iter().map(line).collect();
        write_atomically(&folder.join(FILE), format!("{HEADER}\n{lines}"))
    }

    pub(super) fn lists(&self, path: &str, checksum: Checksum) -> bool {
        self.entries.contains(&(path.to_owned(), checksum))
    }
}

fn parse_entry(line: &str) -> Option<(String, Checksum)> {
    let (crc, rest) = line.split_once(' ')?;
    let (size, path) = rest.split_once(' ')?;
    let checksum = Checksum { crc: u32::from_str_radix(crc, 16).ok()?, size: size.parse().ok()? };
    Some((path.to_owned(), checksum))
}

pub(super) fn not_ours(path: &Path) -> Diagnostic {
    Diagnostic::new(
        "the report would overwrite this file, which the harness did not write or which has been \
         changed since",
        "move or delete it, or choose another folder with --out",
    )
    .in_file(path)
}
