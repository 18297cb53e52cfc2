//! How a user names an engine: `NAME[:OPTION,...]`.

use std::fmt;
use std::str::FromStr;

use crate::EngineError;

/// What follows the colon in an [`EngineSpec`].
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Options {
    /// The engine's own importer and defaults, in place of the matched profile.
    pub stock: bool,
    /// Each `key=value`, as given.
    pub pairs: Vec<(String, String)>,
}

impl Options {
    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.pairs.iter().find(|pair| pair.0 == key).map(|pair| pair.1.as_str())
    }

    /// Whether `key=value` was given.
    pub fn has(&self, key: &str, value: &str) -> bool {
        self.pairs.iter().any(|pair| pair.0 == key && pair.1 == value)
    }
}

/// An engine with its options, such as `rapier:stock,fix=damping`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EngineSpec {
    /// The backend's name.
    pub name: String,
    /// Its options.
    pub options: Options,
}

impl EngineSpec {
    /// Reserved for every backend: they say where an engine is and how long to wait for it, and
    /// never what it simulates.
    const RESERVED_OPTIONS: [&str; 2] = ["python", "timeout"];

    /// What is the same for every installation of this engine: its options sorted, and without
    /// `python` and `timeout`.
    #[must_use]
    pub fn identity(&self) -> Self {
        let mut spec = self.clone();
        spec.options.pairs.retain(|(key, _)| !Self::RESERVED_OPTIONS.contains(&key.as_str()));
        spec.options.pairs.sort();
        spec
    }
}

impl FromStr for EngineSpec {
    type Err = EngineError;

    fn from_str(text: &str) -> Result<Self, EngineError> {
        let refuse = |problem: String| EngineError::BadSpec {
            message: format!("engine `{text}`: {problem}"),
            fix: "write NAME or NAME:OPTION,... where an option is `stock` or key=value, \
                  as in `rapier:stock` or `rapier:joints=impulse,precision=f32`"
                .into(),
        };
        let (name, list) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        if name.trim().is_empty() {
            return Err(refuse("there is no name".into()));
        }
        let mut options = Options::default();
        for option in list.into_iter().flat_map(|list| list.split(',')).map(str::trim) {
            match option.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
                None if option == "stock" => options.stock = true,
                None if option.is_empty() => return Err(refuse("an option is empty".into())),
                None => return Err(refuse(format!("`{option}` is not an option"))),
                Some(("", _) | (_, "")) => {
                    return Err(refuse(format!("`{option}` needs both a key and a value")));
                }
                Some((key, value)) => options.pairs.push((key.into(), value.into())),
            }
        }
        Ok(Self { name: name.trim().into(), options })
    }
}

impl fmt::Display for EngineSpec {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        let stock = self.options.stock.then(|| "stock".to_owned());
        let pairs = self.options.pairs.iter().map(|(key, value)| format!("{key}={value}"));
        for (index, option) in stock.into_iter().chain(pairs).enumerate() {
            write!(out, "{}{option}", if index == 0 { ':' } else { ',' })?;
        }
        Ok(())
    }
}
