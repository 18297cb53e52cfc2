//! The most that an input may hold. Past one of these it is refused, at once and in little memory.

/// The size of any one file, and of a URDF once its xacro is expanded, in bytes.
pub const MAX_FILE_BYTES: usize = 32 << 20;

/// The size of a TOML file, in bytes.
pub const MAX_TOML_BYTES: usize = 16 << 20;

/// How deep XML elements, entities, xacro includes and TOML lists may nest.
pub const MAX_NESTING: usize = 64;

/// The elements and attributes of one XML file, counted together.
pub const MAX_XML_NODES: usize = 1_000_000;

/// The text that the entities of one XML file expand to, in bytes.
pub const MAX_ENTITY_BYTES: usize = 1 << 20;

/// The links of one robot.
pub const MAX_LINKS: usize = 10_000;

/// The steps of one run.
pub const MAX_STEPS: usize = 100_000_000;

/// The size of any physical quantity, in SI units, so that products of several stay finite.
pub const MAX_MAGNITUDE: f64 = 1e30;

/// The changes of a scenario's inputs, times the number of its inputs.
pub const MAX_INPUT_VALUES: usize = 20_000_000;
