//! Coulomb friction on many joints at once: which stick, and which way the others slip.
//!
//! The friction forces minimise a strictly convex quadratic over a box. Its active set is found by
//! block principal pivoting, where each trial is one articulated-body solve with the stuck joints
//! locked. When whole blocks stop helping, Murty's rule of one joint at a time ends the search.

use super::articulated::{Articulated, Singular};

/// How many trials may fail to lower the number of wrong joints before Murty's rule takes over.
const PATIENCE: usize = 3;

/// What friction does at a joint.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) enum Grip {
    /// The joint has no friction.
    #[default]
    Free,
    /// It slips, in the direction of this sign.
    Slipping(f64),
    /// It is held.
    Stuck,
}

impl Grip {
    /// The only grip that a moving joint can have, and the first guess for one at rest.
    pub(crate) fn at(velocity: f64, friction: f64) -> Self {
        match (friction > 0.0, velocity == 0.0) {
            (false, _) => Self::Free,
            (true, true) => Self::Stuck,
            (true, false) => Self::Slipping(velocity.signum()),
        }
    }
}

/// One joint's part in the problem.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Contact {
    /// The largest friction force.
    pub limit: f64,
    /// Every effort but friction.
    pub effort: f64,
    pub grip: Grip,
    /// The acceleration at which it counts as stuck. `None` if its grip is not in question.
    pub stuck_at: Option<f64>,
}

/// Why there are no accelerations.
pub(super) enum Failure {
    Singular(Singular),
    /// Round-off kept the search from ending.
    Unsettled,
}

/// Solves for the loaded state with the grips as they are.
pub(super) fn solve_gripped(body: &mut Articulated, contacts: &[Contact]) -> Result<(), Failure> {
    for (drive, contact) in body.drives.iter_mut().zip(contacts) {
        drive.locked = contact.grip == Grip::Stuck;
        drive.acceleration = contact.stuck_at.unwrap_or(0.0);
        drive.effort = match contact.grip {
            Grip::Slipping(sign) => contact.effort - sign * contact.limit,
            Grip::Free | Grip::Stuck => contact.effort,
        };
    }
    body.solve().map_err(Failure::Singular)
}

/// Solves for the loaded state, changing the grips that are in question until all are right.
pub(super) fn settle(body: &mut Articulated, contacts: &mut [Contact]) -> Result<(), Failure> {
    let (mut fewest_wrong, mut patience) = (usize::MAX, PATIENCE);
    let mut just_released = None;
    for _ in 0..100 + 20 * contacts.len() {
        solve_gripped(body, contacts)?;
        // A joint that was released alone cannot want to stick again, except in a tie.
        let correction = |joint: usize, contact: &Contact| {
            better_grip(body, joint, contact).filter(|_| just_released != Some(joint))
        };
        let wrong = contacts.iter().enumerate().filter_map(|(j, c)| correction(j, c)).count();
        if wrong == 0 {
            return Ok(());
        }
        patience = if wrong < fewest_wrong { PATIENCE } else { patience.saturating_sub(1) };
        fewest_wrong = fewest_wrong.min(wrong);
        let changes = if patience == 0 { 1 } else { wrong };
        let (mut changed, mut released) = (0, None);
        for (joint, contact) in contacts.iter_mut().enumerate() {
            if let Some(grip) = correction(joint, contact).filter(|_| changed < changes) {
                contact.grip = grip;
                changed += 1;
                released = (changes == 1 && grip != Grip::Stuck).then_some(joint);
            }
        }
        just_released = released;
    }
    Err(Failure::Unsettled)
}

/// The grip to try next, if the solution contradicts the present one.
fn better_grip(body: &Articulated, joint: usize, contact: &Contact) -> Option<Grip> {
    let (drive, stuck_at) = (&body.drives[joint], contact.stuck_at?);
    match contact.grip {
        Grip::Stuck if drive.reaction.abs() > contact.limit => {
            Some(Grip::Slipping(-drive.reaction.signum()))
        }
        Grip::Slipping(sign) if sign * (drive.acceleration - stuck_at) < 0.0 => Some(Grip::Stuck),
        _ => None,
    }
}
