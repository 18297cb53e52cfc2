//! What the options ask for.

use backend::{Cause, EngineError, Options, Precision};

/// The causes that `fix=` can remove from the stock profile.
pub(crate) const REMEDIES: [Cause; 12] = [
    Cause::Damping,
    Cause::Sleep,
    Cause::Inertia,
    Cause::Friction,
    Cause::Kinematics,
    Cause::SpeedCap,
    Cause::Timestep,
    Cause::Armature,
    Cause::Spring,
    Cause::Servo,
    Cause::Effort,
    Cause::Coupling,
];

// Beyond these a step costs so much that the run looks hung.
const MAX_SUBSTEPS: usize = 1000;
const MAX_PASSES: usize = 100_000;

/// Mounts add half or more to the cost of a step, which grows as the cube of the number of joints.
const MOST_JOINTS_MOUNTED: usize = 20;

/// Rapier's two ways to join bodies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Joints {
    /// Reduced coordinates.
    #[default]
    Multibody,
    /// Free bodies, held together by constraints.
    Impulse,
}

/// Checked options.
#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub(crate) stock: bool,
    pub(crate) precision: Precision,
    pub(crate) joints: Joints,
    /// `None` leaves Rapier's default.
    pub(crate) substeps: Option<usize>,
    /// Of the constraint solver in each substep. `None` leaves it to the remedies.
    pub(crate) passes: Option<usize>,
    /// `None` leaves it to the size of the robot.
    mounts: Option<bool>,
    remedies: Vec<Cause>,
}

impl Settings {
    /// Unknown keys and values are left to [`backend::Engine`], which suggests the nearest.
    pub(crate) fn new(options: &Options) -> Result<Self, EngineError> {
        check_combination(options)?;
        let stock = options.stock;
        let single = stock || options.has("precision", "f32");
        let impulse = options.has("joints", "impulse");
        let wanted = |cause: &Cause| !stock || options.has("fix", cause.name());
        let remedies: Vec<Cause> = REMEDIES.into_iter().filter(wanted).collect();
        let substeps = count(options, "substeps", MAX_SUBSTEPS)?;
        Ok(Self {
            stock,
            precision: if single { Precision::F32 } else { Precision::F64 },
            joints: if impulse { Joints::Impulse } else { Joints::Multibody },
            substeps: substeps.or(remedies.contains(&Cause::Timestep).then_some(1)),
            passes: count(options, "passes", MAX_PASSES)?,
            mounts: match options.get("mounts") {
                _ if stock || impulse => Some(false),
                None | Some("auto") => None,
                Some(choice) => Some(choice == "all"),
            },
            remedies,
        })
    }

    /// Whether the hinges of a robot with this many joints are put on massless mounts.
    pub(crate) fn mounts(&self, joints: usize) -> bool {
        self.mounts.unwrap_or(joints <= MOST_JOINTS_MOUNTED)
    }

    /// Whether the remedy for a cause applies. In the matched profile they all do.
    pub(crate) fn fixes(&self, cause: Cause) -> bool {
        self.remedies.contains(&cause)
    }
}

fn check_combination(options: &Options) -> Result<(), EngineError> {
    if options.stock && options.has("precision", "f64") {
        return Err(refuse(
            "`stock` cannot have `precision=f64`, since Rapier's importer is f32 only",
            "leave out one of the two",
        ));
    }
    if let (false, Some(cause)) = (options.stock, options.get("fix")) {
        return Err(refuse(
            "`fix` needs `stock`, since the matched profile has every remedy already",
            &format!("write `rapier:stock,fix={cause}`"),
        ));
    }
    if options.get("mounts").is_some() && (options.stock || options.has("joints", "impulse")) {
        return Err(refuse(
            "`mounts` is for the matched profile's multibody joints",
            "leave it out",
        ));
    }
    if options.has("fix", Cause::Timestep.name()) && options.get("substeps").is_some() {
        return Err(refuse(
            "`fix=timestep` and `substeps` both set the number of substeps",
            "leave out one of the two",
        ));
    }
    Ok(())
}

fn count(options: &Options, key: &str, most: usize) -> Result<Option<usize>, EngineError> {
    let Some(text) = options.get(key) else { return Ok(None) };
    match text.parse() {
        Ok(count) if (1..=most).contains(&count) => Ok(Some(count)),
        _ => Err(refuse(
            &format!("`{key}` cannot be `{text}`"),
            &format!("give a whole number from 1 to {most}"),
        )),
    }
}

fn refuse(problem: &str, fix: &str) -> EngineError {
    EngineError::BadSpec { message: format!("engine `rapier`: {problem}"), fix: fix.into() }
}
