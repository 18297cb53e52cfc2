//! The most that an input may hold. Past one of these it is refused, at once and in little memory.

/// The size of any one file, and of a URDF once its xacro is expanded, in bytes.
pub const MAX_FILE_BYTES: usize = 32 << 20;

/// The words, signs and spaces of a TOML file. A row of a table takes about twelve.
pub const MAX_TOML_TOKENS: usize = 2_000_000;

/// How deep XML elements, entities and TOML lists and tables may nest.
pub const MAX_NESTING: usize = 64;

/// How deep the elements of an MJCF file may nest, where each body stands inside its parent.
pub const MAX_MJCF_NESTING: usize = 500;

/// The files that one MJCF or SDF file includes. Their sizes count towards its own.
pub const MAX_INCLUDES: usize = 1000;

/// The elements and attributes of one XML file, counted together.
pub const MAX_XML_NODES: usize = 500_000;

/// The text that the entities of one XML file expand to, in bytes.
pub const MAX_ENTITY_BYTES: usize = 1 << 20;

/// The links of one robot.
pub const MAX_LINKS: usize = 10_000;

/// The triangles of one mesh.
pub const MAX_TRIANGLES: usize = 1_000_000;

/// The triangles of one robot that linting looks at, counting a mesh each time that it is used.
pub const MAX_ROBOT_TRIANGLES: usize = 20_000_000;

/// The steps of one run.
pub const MAX_STEPS: usize = 100_000_000;

/// The size of any physical quantity, in SI units, so that products of several stay finite.
pub const MAX_MAGNITUDE: f64 = 1e30;

/// The changes of a scenario's inputs, times the number of its inputs.
pub const MAX_INPUT_VALUES: usize = 20_000_000;

/// The elements that xacro passes through as it expands one file. In the built-in xacro an
/// expression counts as five, and what stands deep in macros up to six times over.
pub const MAX_XACRO_WORK: usize = 100_000;

/// How deep xacro's macros, includes and elements may nest, counted together.
pub const MAX_XACRO_DEPTH: usize = 500;

/// The memory that expanding one xacro file may take, in bytes. See [`crate::isolate_xacro`].
pub const MAX_XACRO_BYTES: usize = 128 << 20;

/// The time that expanding one xacro file may take, in s. See [`crate::isolate_xacro`].
pub const MAX_XACRO_SECONDS: u64 = 30;
