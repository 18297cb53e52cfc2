//! Friction that grows with the load, in a pendulum that is worked out by hand.

use std::path::Path;

use approx::assert_relative_eq;
use backend::{Cause, EngineError, Precision, Simulation};
use model::{Conditions, Input, State, States, Urdf};
use nalgebra::Vector3;
use results::Finding;

use crate::engine::Bench;

const MASS: f64 = 0.1;
const ARM: f64 = 0.05;
const MOMENT: f64 = 1e-4;
const INERTIA: f64 = MOMENT + MASS * ARM * ARM;

struct Bearing {
    share: f64,
    /// Whether the load is the force and the torque that the efforts alone would give.
    unresisted: bool,
    damping: f64,
    precision: Precision,
    run: Option<(Conditions, f64, f64)>,
}

impl Simulation for Bearing {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        self.run = Some((*conditions, state.positions[0], state.velocities[0]));
        Ok(())
    }

    fn step(&mut self, input: &Input, count: usize, out: &mut States) -> Result<(), EngineError> {
        let (Conditions { gravity, timestep }, angle, speed) = self.run.as_mut().unwrap();
        for _ in 0..count {
            let arm = ARM * Vector3::new(0.0, angle.cos(), angle.sin());
            let free = (input.efforts[0] + MASS * arm.cross(gravity).x) / INERTIA;
            let force = |acceleration: f64| {
                MASS * (Vector3::x().cross(&arm) * acceleration - arm * speed.powi(2) - *gravity)
                    .norm()
            };
            let unbraked = *speed + *timestep * (free - self.damping * *speed / INERTIA);
            let braked = |load: f64| {
                (unbraked.abs() - *timestep * self.share * load / INERTIA)
                    .max(0.0)
                    .copysign(unbraked)
            };
            *speed = match self.unresisted {
                true => braked(force(free) + MOMENT * free.abs()),
                false => {
                    (0..40).fold(unbraked, |next, _| braked(force((next - *speed) / *timestep)))
                }
            };
            *angle += *timestep * *speed;
            if self.precision == Precision::F32 {
                [*angle, *speed] = [*angle, *speed].map(|value| f64::from(value as f32));
            }
            out.push_row([*angle, *speed]);
        }
        Ok(())
    }
}

fn diagnose(mut bearing: Bearing) -> Vec<Finding> {
    let text = format!(
        r#"<robot name="r"><link name="stand"/><link name="rod"><inertial><origin xyz="0 {ARM} 0"/>
        <mass value="{MASS}"/><inertia ixx="{MOMENT}" iyy="{MOMENT}" izz="{MOMENT}" ixy="0" ixz="0" iyz="0"/>
        </inertial></link><joint name="pivot" type="continuous"><parent link="stand"/>
        <child link="rod"/><axis xyz="1 0 0"/></joint></robot>"#
    );
    let file = Urdf::parse(&text, Path::new("r.urdf")).unwrap();
    let bench = Bench { precision: bearing.precision, ..Bench::of(file) };
    bench.run(|subject, _| diagnosis::diagnose(subject, &mut bearing, &[]))
}

#[test]
fn either_sort_of_load_is_named_with_its_share() {
    for precision in [Precision::F64, Precision::F32] {
        for (unresisted, share, words) in
            [(false, 0.01, "times the force"), (true, 0.05, "the force and the torque")]
        {
            let findings =
                diagnose(Bearing { share, unresisted, damping: 0.0, precision, run: None });
            let [finding] = &findings[..] else { panic!("{findings:#?}") };
            assert!(
                finding.cause == Cause::Friction && finding.message.contains(words),
                "{finding:#?}"
            );
            assert_relative_eq!(finding.observed.unwrap(), share, max_relative = 1e-3);
        }
    }
}

#[test]
fn a_damping_that_it_drowns_is_found_beside_it() {
    let (damping, precision) = (0.02 * INERTIA, Precision::F32);
    let findings =
        diagnose(Bearing { share: 0.05, unresisted: true, damping, precision, run: None });
    let causes: Vec<Cause> = findings.iter().map(|finding| finding.cause).collect();
    assert_eq!(causes, [Cause::Friction, Cause::Damping], "{findings:#?}");
}

/// A share of 2 holds this link against any push, as a motor would.
#[test]
fn friction_that_locks_itself_is_no_motor() {
    let (share, precision) = (2.0, Precision::F32);
    let findings =
        diagnose(Bearing { share, unresisted: true, damping: 0.0, precision, run: None });
    assert_eq!(findings[0].cause, Cause::Friction, "{findings:#?}");
}
