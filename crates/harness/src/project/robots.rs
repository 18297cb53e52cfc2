//! An entry of a project's `robots`: a path, or a table with the robot's own settings.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::item::RobotOptions;

/// A file or a folder, or one robot with settings of its own.
#[derive(JsonSchema)]
#[schemars(untagged, rename = "Robot")]
pub(super) enum Entry {
    Path(PathBuf),
    Table(ListedRobot),
}

/// One robot with settings of its own.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "RobotTable")]
pub(crate) struct ListedRobot {
    /// Its file.
    pub(crate) file: PathBuf,
    /// Its name in reports, in the baseline and for `harness check`. The default is the file's stem.
    pub(crate) name: Option<String>,
    /// Arguments for its xacro, over those in `[check]`.
    #[serde(default)]
    xacro_args: BTreeMap<String, XacroValue>,
    /// Whether its root link is free or fixed, whatever its file says.
    floating_base: Option<bool>,
    /// Which model to take from a world, or which tree of bodies from a scene.
    model: Option<String>,
}

/// Text, a number, true or false.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "this is a list or a table, expected text, a number, true or false")]
pub(super) enum XacroValue {
    Text(String),
    Whole(i64),
    Number(f64),
    Boolean(bool),
}

pub(super) fn xacro_args(table: &BTreeMap<String, XacroValue>) -> Vec<(String, String)> {
    let text = |value: &XacroValue| match value {
        XacroValue::Text(text) => text.clone(),
        XacroValue::Whole(number) => number.to_string(),
        XacroValue::Number(number) => format!("{number:?}"),
        XacroValue::Boolean(boolean) => boolean.to_string(),
    };
    table.iter().map(|(name, value)| (name.clone(), text(value))).collect()
}

impl Entry {
    pub(super) fn located(self, folder: &Path) -> ListedRobot {
        let robot = match self {
            Self::Path(file) => ListedRobot { file, ..ListedRobot::default() },
            Self::Table(robot) => robot,
        };
        ListedRobot { file: folder.join(&robot.file), ..robot }
    }
}

impl ListedRobot {
    /// As an entry of `floating_robots`.
    pub(super) fn floating(self) -> Self {
        Self { floating_base: self.floating_base.or(Some(true)), ..self }
    }

    pub(crate) fn floats(&self) -> bool {
        self.floating_base == Some(true)
    }

    /// Its own settings, over the project's.
    pub(crate) fn over(&self, mut options: RobotOptions) -> RobotOptions {
        options.set_xacro_args(&xacro_args(&self.xacro_args));
        options.floating_base = self.floating_base.or(options.floating_base);
        options.reading.model = self.model.clone().or(options.reading.model);
        options
    }
}

/// By hand, since an untagged enum would not say which key of a table is wrong.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = Entry;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a path in \"quotes\", or a table such as { file = \"arm.urdf\" }")
    }

    fn visit_str<E: Error>(self, path: &str) -> Result<Entry, E> {
        Ok(Entry::Path(path.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Entry, A::Error> {
        ListedRobot::deserialize(MapAccessDeserializer::new(table)).map(Entry::Table)
    }
}
