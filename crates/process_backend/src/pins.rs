//! An engine's `NAME.pins.txt`: what to install, for which Pythons, and the oldest version tried.

use sha2::{Digest, Sha256};

/// A line is a package or a comment. These comments have a meaning:
///
/// - `# python: 3.11 3.12`, the versions that the pins suit, the best first
/// - `# python 3.10: numpy==2.2.6`, a pin that replaces the same package's under that Python
/// - `# oldest: 1.30.0`, the oldest version of the engine that was tried
#[derive(Clone, Copy)]
pub(crate) struct Pins(pub(crate) &'static str);

impl Pins {
    fn lines(self) -> impl Iterator<Item = &'static str> {
        self.0.lines().map(str::trim)
    }

    fn comment(self, key: &str) -> impl Iterator<Item = &'static str> {
        let prefix = format!("# {key}:");
        self.lines().filter_map(move |it| it.strip_prefix(&prefix)).flat_map(str::split_whitespace)
    }

    pub(crate) fn all(self) -> impl Iterator<Item = &'static str> {
        self.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    }

    /// Those that are not written as pip's, with `==`.
    pub(crate) fn of_conda_forge(self) -> Vec<&'static str> {
        self.all().filter(|pin| !pin.contains("==")).collect()
    }

    /// `python` is the version that they are for, unless conda-forge brings its own.
    pub(crate) fn of_pypi(self, python: Option<&str>) -> Vec<&'static str> {
        let others: Vec<_> = python
            .iter()
            .flat_map(|version| self.comment(&format!("python {version}")).collect::<Vec<_>>())
            .collect();
        let choose = |pin: &'static str| {
            let (package, _) = pin.split_once("==")?;
            let other = others.iter().find(|other| other.split("==").next() == Some(package));
            Some(other.copied().unwrap_or(pin))
        };
        self.all().filter_map(choose).collect()
    }

    pub(crate) fn python_versions(self) -> Vec<&'static str> {
        self.comment("python").collect()
    }

    pub(crate) fn oldest(self) -> &'static str {
        self.comment("oldest").next().unwrap_or_default()
    }

    /// A version that does not start with a number is not known to be older.
    pub(crate) fn is_before_oldest(self, version: &str) -> bool {
        let numbers = |version: &str| -> Vec<u64> {
            version.split(|it: char| !it.is_ascii_digit()).map_while(|it| it.parse().ok()).collect()
        };
        let differing =
            numbers(version).into_iter().zip(numbers(self.oldest())).find(|(a, b)| a != b);
        differing.is_some_and(|(found, oldest)| found < oldest)
    }

    /// Changes with the pins.
    pub(crate) fn tag(self) -> String {
        let digest = Sha256::digest(self.all().collect::<Vec<_>>().join("\n"));
        digest[..4].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Pins;

    const PINS: Pins =
        Pins("# oldest: 1.30.0\n# python 3.10: numpy==1\ntorch=2\nengine==3\nnumpy==2");

    #[test]
    fn each_registry_and_each_python_gets_its_own() {
        assert_eq!(PINS.of_conda_forge(), ["torch=2"]);
        assert_eq!(PINS.of_pypi(Some("3.11")), ["engine==3", "numpy==2"]);
        assert_eq!(PINS.of_pypi(Some("3.10")), ["engine==3", "numpy==1"]);
    }

    #[test]
    fn versions_are_compared_as_numbers() {
        for older in ["1.29.9", "1.4.0", "0.99", "1.29rc1"] {
            assert!(PINS.is_before_oldest(older), "{older}");
        }
        for other in ["1.30", "1.30.0", "1.100.0", "2.0.0.dev1", "unknown", ""] {
            assert!(!PINS.is_before_oldest(other), "{other}");
        }
    }
}
