//! `<compiler>` and `<option>`. They hold for the whole file wherever they stand, and a later
//! attribute replaces an earlier.

use std::f64::consts::PI;

use nalgebra::Vector3;

use super::attributes::{Attributes, BOOLEAN, OR_AUTO};
use crate::Diagnostic;
use crate::xml::Element;

pub(super) struct Compiler<'a> {
    /// The file's unit of angle, in rad.
    pub angle_unit: f64,
    pub euler_sequence: &'a str,
    pub autolimits: bool,
    pub align_free: bool,
    /// `None` takes it from the geoms only where there is no `<inertial>`.
    pub inertia_from_geom: Option<bool>,
    pub inertia_groups: [f64; 2],
    pub least_mass: f64,
    pub least_inertia: f64,
    pub balance_inertia: bool,
    /// Not positive where the masses are not scaled.
    pub total_mass: f64,
    pub mesh_folder: &'a str,
    pub strip_path: bool,
}

impl<'a> Compiler<'a> {
    pub(super) fn read(root: &'a Element) -> Result<Self, Diagnostic> {
        let degree = PI / 180.0;
        let mut it = Self {
            angle_unit: degree,
            euler_sequence: "xyz",
            autolimits: true,
            align_free: false,
            inertia_from_geom: None,
            inertia_groups: [0.0, 5.0],
            least_mass: 0.0,
            least_inertia: 0.0,
            balance_inertia: false,
            total_mass: -1.0,
            mesh_folder: "",
            strip_path: false,
        };
        for given in root.children_named("compiler").map(Attributes) {
            if given.text("coordinate") == Some("global") {
                let fix = "MuJoCo no longer reads this either: save the file again in MuJoCo 2.3.3";
                return Err(given.invalid("coordinate", fix));
            }
            given.read_word("coordinate", &[("local", ())], &mut ())?;
            given.read_word("angle", &[("degree", degree), ("radian", 1.0)], &mut it.angle_unit)?;
            it.euler_sequence = given.text("eulerseq").unwrap_or(it.euler_sequence);
            if it.euler_sequence.len() != 3 || it.euler_sequence.contains(|c| !"xyzXYZ".contains(c))
            {
                return Err(given.invalid("eulerseq", "write three of the letters xyzXYZ"));
            }
            given.read_word("autolimits", BOOLEAN, &mut it.autolimits)?;
            given.read_word("alignfree", BOOLEAN, &mut it.align_free)?;
            given.read_word("inertiafromgeom", OR_AUTO, &mut it.inertia_from_geom)?;
            given.read_all("inertiagrouprange", &mut it.inertia_groups)?;
            given.read_size("boundmass", &mut it.least_mass)?;
            given.read_size("boundinertia", &mut it.least_inertia)?;
            given.read_word("balanceinertia", BOOLEAN, &mut it.balance_inertia)?;
            given.read("settotalmass", &mut it.total_mass)?;
            given.read_word("strippath", BOOLEAN, &mut it.strip_path)?;
            let folder = given.0.get("meshdir").or(given.0.get("assetdir"));
            it.mesh_folder = folder.unwrap_or(it.mesh_folder);
        }
        Ok(it)
    }
}

pub(super) struct Options {
    pub gravity: Option<Vector3<f64>>,
    pub timestep: Option<f64>,
    pub disabled_groups: Vec<f64>,
    disabled: Vec<&'static str>,
}

/// A kind of force that `<flag>` can switch off.
#[derive(Clone, Copy)]
pub(super) enum Flag {
    Actuation,
    ControlClamp,
    Spring,
    Damper,
    GravityCompensation,
    Friction,
    Equality,
    Limit,
}

const FLAGS: [&str; 9] = [
    "actuation",
    "clampctrl",
    "constraint",
    "damper",
    "equality",
    "frictionloss",
    "gravity",
    "limit",
    "spring",
];

impl Options {
    pub(super) fn read(root: &Element) -> Result<Self, Diagnostic> {
        let (gravity, timestep, disabled_groups, disabled) = Default::default();
        let mut it = Self { gravity, timestep, disabled_groups, disabled };
        let options = || root.children_named("option").map(Attributes);
        for given in options() {
            it.gravity = given.array("gravity")?.map(Vector3::from).or(it.gravity);
            it.timestep = given.number("timestep")?.or(it.timestep);
            if it.timestep.is_some_and(|step| step <= 0.0) {
                return Err(given.invalid("timestep", "make it more than zero"));
            }
            for group in given.list("actuatorgroupdisable", 1, 31)? {
                if !(0..=30).any(|known| f64::from(known) == group) {
                    return Err(given.invalid("actuatorgroupdisable", "name groups from 0 to 30"));
                }
                it.disabled_groups.retain(|&earlier| earlier != group);
                it.disabled_groups.push(group);
            }
            for flags in given.0.children_named("flag").map(Attributes) {
                FLAGS.into_iter().try_for_each(|flag| it.read_flag(flags, flag))?;
            }
        }
        for name in ["density", "viscosity"] {
            let Some(last) = options().filter(|it| it.text(name).is_some()).last() else {
                continue;
            };
            if last.number(name)? != Some(0.0) {
                let message = format!("`{name}` puts the robot in a fluid, which is not supported");
                return Err(last.0.fault(message, "remove it, to check the robot in a vacuum"));
            }
        }
        if it.disabled.contains(&"gravity") {
            it.gravity = Some(Vector3::zeros());
        }
        Ok(it)
    }

    fn read_flag(&mut self, given: Attributes<'_>, flag: &'static str) -> Result<(), Diagnostic> {
        let mut off = self.disabled.contains(&flag);
        given.read_word(flag, &[("enable", false), ("disable", true)], &mut off)?;
        self.disabled.retain(|&other| other != flag);
        self.disabled.extend(off.then_some(flag));
        Ok(())
    }

    pub(super) fn has(&self, flag: Flag) -> bool {
        let on = |name| !self.disabled.contains(&name);
        match flag {
            Flag::Actuation => on("actuation"),
            Flag::ControlClamp => on("clampctrl"),
            Flag::Spring => on("spring"),
            Flag::Damper => on("damper"),
            // With both of these off, MuJoCo computes no passive force at all.
            Flag::GravityCompensation => on("spring") || on("damper"),
            Flag::Friction => on("constraint") && on("frictionloss"),
            Flag::Equality => on("constraint") && on("equality"),
            Flag::Limit => on("constraint") && on("limit"),
        }
    }

    /// A value, or zero if its kind is switched off.
    pub(super) fn gated<T: Default>(&self, flag: Flag, value: T) -> T {
        if self.has(flag) { value } else { T::default() }
    }
}
