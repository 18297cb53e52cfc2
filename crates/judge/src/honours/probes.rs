//! The probes. Each compares a motion that meets a limit with one that does not, so that friction,
//! damping or another limit, which would act on both, cannot pass for it.

use model::mechanism::{Coupling, Joint};
use model::{Feature, State};
use results::record::{Enforcement, Honour};

use super::rig::{BRIEF_STEPS, LONG_DURATION, Rig};
use crate::Result;
use crate::dice::length_scale;

/// A motion under this share of the model's says nothing. An importer's inertias can be far off.
const FAINTEST: f64 = 1e-3;

const MOST_ATTEMPTS: usize = 4;

/// What a probe of one joint shows, with a clause on what an ignored limit let it do.
enum Seen {
    Held,
    Broken(String),
    Unclear,
}

pub(super) fn effort_limits(rig: &mut Rig<'_>) -> Result<Honour> {
    let joints = chosen(rig, Feature::EffortLimits, |_, joint| joint.effort_clamp != Some(0.0));
    summed_up(rig, &joints, "more effort than the limit moves it no faster", effort_limit)
}

pub(super) fn speed_limits(rig: &mut Rig<'_>) -> Result<Honour> {
    let joints = chosen(rig, Feature::SpeedLimits, |_, joint| joint.speed_cap != Some(0.0));
    summed_up(rig, &joints, "a start above the limit is cut to it", speed_limit)
}

pub(super) fn position_limits(rig: &mut Rig<'_>) -> Result<Honour> {
    let joints = chosen(rig, Feature::PositionLimits, |index, _| first_stop(rig, index).is_some());
    summed_up(rig, &joints, "it halts at its stop", stop)
}

pub(super) fn mimic(rig: &mut Rig<'_>) -> Result<Honour> {
    let joints = chosen(rig, Feature::Mimic, |_, _| true);
    summed_up(rig, &joints, "it follows its leader, even when pried from it", follower)
}

/// The first joint of each type that has the feature, since importers treat the types apart, and
/// the last of all. Those that are not `plain`, or are coupled, serve only for lack of others.
fn chosen(rig: &Rig<'_>, feature: Feature, plain: impl Fn(usize, &Joint) -> bool) -> Vec<usize> {
    let joints = rig.mechanism.joints();
    let mut all: Vec<usize> = (0..joints.len()).filter(|&it| feature.is_on(&joints[it])).collect();
    if all.iter().any(|&index| plain(index, &joints[index])) {
        all.retain(|&index| plain(index, &joints[index]));
    }
    let rank = |&index: &usize| {
        let mut followers = rig.mechanism.followers();
        let leads = followers.any(|(_, coupling)| coupling.leader == index);
        (joints[index].coupling.is_some(), leads)
    };
    let best = all.iter().map(rank).min();
    all.sort_by_key(rank);
    let mut chosen: Vec<usize> = Vec::new();
    for &index in &all {
        if chosen.iter().all(|&other| joints[other].kind != joints[index].kind) {
            chosen.push(index);
        }
    }
    let last = all.into_iter().rfind(|index| Some(rank(index)) == best);
    chosen.extend(last.filter(|last| !chosen.contains(last)));
    chosen
}

/// One joint that breaks a limit shows that it is ignored. To be enforced, it must hold on each.
fn summed_up(
    rig: &mut Rig<'_>,
    joints: &[usize],
    held: &str,
    probe: fn(&mut Rig<'_>, usize) -> Result<Seen>,
) -> Result<Honour> {
    let (all, mut unclear) = (rig.mechanism.joints(), None);
    let on = |joint: usize, status, clause: &str| {
        let mut honour = Honour::new(status, format!("joint `{}` {clause}", all[joint].name));
        honour.joint = Some(all[joint].name.clone());
        honour
    };
    for &joint in joints {
        match probe(rig, joint)? {
            Seen::Held => {}
            Seen::Broken(clause) => return Ok(on(joint, Enforcement::Ignored, &clause)),
            Seen::Unclear => unclear = unclear.or(Some(joint)),
        }
    }
    let names: Vec<String> = joints.iter().map(|&it| format!("`{}`", all[it].name)).collect();
    Ok(match unclear {
        Some(joint) => on(joint, Enforcement::Unknown, "moves in a way that shows neither"),
        None => {
            Honour::new(Enforcement::Enforced, format!("probed on {}: {held}", names.join(", ")))
        }
    })
}

/// Half the limit and the limit must give different motions; twice and four times it, no more.
fn effort_limit(rig: &mut Rig<'_>, index: usize) -> Result<Seen> {
    let joint = &rig.mechanism.joints()[index];
    let (limit, response) = (joint.effort_clamp.unwrap_or_default(), rig.response(index));
    let (mobility, friction) = (response[index], rig.losses(index, 0.0));
    let unit = if limit > 0.0 { limit } else { friction + length_scale(joint) / mobility };
    let strongest = 4.0 * unit + friction;
    let geared = response.iter().zip(rig.gearing(index));
    let rates: Vec<f64> =
        geared.map(|(own, ratio)| strongest * (own.abs() + 2.0 * mobility * ratio.abs())).collect();
    let pace = rig.brief((0.5 * rig.speed_room(&rates)).min(rig.travel_room(&rates).sqrt()));
    let per_effort = mobility * pace.0 * BRIEF_STEPS as f64;
    // It starts in motion, so that friction is the same in each run and cannot hold it.
    let start = rig.start(index, 0.0, strongest * per_effort);
    let mut speeds = |effort| {
        let states = rig.run(pace, &start, &[(index, effort)])?;
        Result::<_>::Ok([BRIEF_STEPS / 2, BRIEF_STEPS].map(|it| states[it - 1].velocities[index]))
    };
    let (half, whole) = (speeds(0.5 * limit)?, speeds(limit)?);
    let (twice, fourfold) = (speeds(2.0 * unit)?, speeds(4.0 * unit)?);
    let faintest = FAINTEST * 0.5 * unit * per_effort;
    let within = (whole[1] - half[1]).max(faintest);
    // At a speed cap too all efforts give one speed, but there the lead over `half` stops growing.
    let is_free = match limit > 0.0 {
        true => within > faintest && fourfold[1] - half[1] > 1.3 * (fourfold[0] - half[0]),
        false => whole[1] > 0.1 * (start.velocities[index] - friction * per_effort),
    };
    let beyond = [twice, fourfold].map(|speeds| (speeds[1] - whole[1]) / within);
    Ok(if is_free && beyond.iter().all(|gain| gain.abs() < 0.02) {
        Seen::Held
    } else if fourfold[1] - whole[1] > (0.2 * within).max(faintest) {
        Seen::Broken(format!("takes more effort than its limit of {limit}"))
    } else {
        Seen::Unclear
    })
}

/// A start just under the limit must keep its speed, and starts above it must lose the excess.
fn speed_limit(rig: &mut Rig<'_>, index: usize) -> Result<Seen> {
    let joint = &rig.mechanism.joints()[index];
    let limit = joint.speed_cap.unwrap_or_default();
    let unit = if limit > 0.0 { limit } else { length_scale(joint) };
    let braking = rig.losses(index, 0.0) * rig.response(index)[index];
    let travel = 0.01 * rig.travel_room(&rig.gearing(index));
    let pace = rig.brief((travel / (3.0 * unit)).min(0.02 * unit / braking));
    let mut kept = |speed| {
        let states = rig.run(pace, &rig.start(index, 0.0, speed), &[])?;
        Result::<_>::Ok((states[BRIEF_STEPS - 1].velocities[index] - limit) / unit)
    };
    let (under, over) = (kept(0.9 * limit)?, [kept(1.5 * unit)?, kept(3.0 * unit)?]);
    Ok(if under > -0.2 && over.iter().all(|excess| (-0.2..0.05).contains(excess)) {
        Seen::Held
    } else if over.iter().all(|excess| (0.2..4.0).contains(excess)) {
        Seen::Broken(format!("keeps a speed above its limit of {limit}"))
    } else {
        Seen::Unclear
    })
}

/// From just inside a stop, the joint is driven away from it, and then just as hard into it.
fn stop(rig: &mut Rig<'_>, index: usize) -> Result<Seen> {
    let Some((end, sign)) = first_stop(rig, index) else { return Ok(Seen::Unclear) };
    let distance = long_travel(rig, index);
    let speed = distance / LONG_DURATION;
    let [away, into] = [-sign, sign].map(|way| at_stop(rig, index, (end, sign), way * speed));
    let effort = rig.losses(index, speed);
    let Some(Journey { effort, states, step }) = journey(rig, &away, index, -sign, effort)? else {
        return Ok(Seen::Unclear);
    };
    let free = travels(&states, &away, index, -sign)[step];
    let met = travels(&rig.run(rig.long(), &into, &[(index, sign * effort)])?, &into, index, sign);
    Ok(if met[..=step].iter().all(|travel| *travel < 0.5 * free) {
        Seen::Held
    } else if rig.mechanism.takes_targets() {
        // The effort that overcomes a stiff servo overcomes a soft stop as well.
        Seen::Unclear
    } else if (0.8..1.25).contains(&(met[step] / free)) {
        Seen::Broken(format!("moves freely through its stop at {end}"))
    } else {
        Seen::Unclear
    })
}

/// The stop nearer to zero and the way into it, unless that of a coupled joint comes before it.
fn first_stop(rig: &Rig<'_>, index: usize) -> Option<(f64, f64)> {
    let [lower, upper] = rig.mechanism.joints()[index].stops?;
    let mut ends = [(upper, 1.0), (lower, -1.0)];
    ends.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    let is_first = |end| rig.is_within_stops(&at_stop(rig, index, end, 0.0));
    ends.into_iter().find(|end| end.0.is_finite() && is_first(*end))
}

fn at_stop(rig: &Rig<'_>, index: usize, (end, sign): (f64, f64), speed: f64) -> State {
    let inside = end - sign * 0.05 * long_travel(rig, index);
    rig.start(index, inside - rig.rest.positions[index], speed)
}

/// The leader is pushed. Inertia alone can swing a follower along by chance, so it is pushed once
/// more, with a pair of efforts that pry the two apart. On a coupling that holds, those cancel.
fn follower(rig: &mut Rig<'_>, index: usize) -> Result<Seen> {
    let joints = rig.mechanism.joints();
    let Some(Coupling { leader, multiplier, .. }) = joints[index].coupling else {
        return Ok(Seen::Unclear);
    };
    let (start, pace, distance) = (rig.rest.clone(), rig.long(), long_travel(rig, leader));
    let ratio = match multiplier {
        0.0 => length_scale(&joints[index]) / length_scale(&joints[leader]),
        _ => multiplier,
    };
    let (speed, rate) = (distance / LONG_DURATION, 2.0 * distance / LONG_DURATION.powi(2));
    let push = rig.losses(leader, speed) + rig.coupled_inertia(leader) * rate;
    let journey = journey(rig, &start, leader, 1.0, push)?;
    let Some(Journey { effort: push, states: pushed, step }) = journey else {
        return Ok(Seen::Unclear);
    };
    let led = travels(&pushed, &start, leader, 1.0)[step];
    let (own, of_leader) = (rig.response(index), rig.response(leader)[leader]);
    let apart = own[index] - 2.0 * multiplier * own[leader] + multiplier.powi(2) * of_leader;
    let Joint { damping, friction, .. } = joints[index];
    let pry = 2.0 * (ratio.abs() * (damping * speed + rate / apart.min(own[index])) + friction);
    let prying = [(leader, push + multiplier.abs() * pry), (index, -pry.copysign(ratio))];

    let slip = |states: &[State]| {
        let moved = |joint: usize| states[step].positions[joint] - start.positions[joint];
        ((moved(index) - multiplier * moved(leader)) / (ratio * led)).abs()
    };
    let slips = [slip(&pushed), slip(&rig.run(pace, &start, &prying)?)];
    let is_unclamped =
        prying.iter().all(|&(joint, effort)| joints[joint].clamped(effort) == effort);
    Ok(if slips.iter().all(|slip| *slip < 0.2) && is_unclamped {
        Seen::Held
    } else if slips.iter().any(|slip| *slip > 0.5) {
        Seen::Broken(format!("does not follow `{}`, which it mimics", joints[leader].name))
    } else {
        Seen::Unclear
    })
}

/// How far a long probe moves a joint: well short of any stop, and well under any speed limit.
fn long_travel(rig: &Rig<'_>, joint: usize) -> f64 {
    let gearing = rig.gearing(joint);
    (0.5 * rig.travel_room(&gearing)).min(0.25 * rig.speed_room(&gearing) * LONG_DURATION)
}

fn travels(states: &[State], start: &State, joint: usize, way: f64) -> Vec<f64> {
    states.iter().map(|state| way * (state.positions[joint] - start.positions[joint])).collect()
}

/// A long probe in which a joint got somewhere.
struct Journey {
    effort: f64,
    states: Vec<State>,
    /// At which it had come the whole way, or else the last.
    step: usize,
}

/// Drives a joint one way, and harder if the engine resists more than the model, as stock engines
/// do. `None` if it still gets nowhere, or turns back as an unstable motion does.
fn journey(
    rig: &mut Rig<'_>,
    start: &State,
    joint: usize,
    way: f64,
    mut effort: f64,
) -> Result<Option<Journey>> {
    let distance = long_travel(rig, joint);
    let against_inertia = 2.0 * distance / LONG_DURATION.powi(2) / rig.response(joint)[joint];
    for _ in 0..MOST_ATTEMPTS {
        let states = rig.run(rig.long(), start, &[(joint, way * effort)])?;
        let come = travels(&states, start, joint, way);
        let step = come.iter().position(|travel| *travel >= distance).unwrap_or(come.len() - 1);
        if !come[..=step].windows(2).all(|pair| pair[1] > pair[0] - FAINTEST * distance) {
            break;
        }
        if come[step] >= 0.3 * distance {
            return Ok(Some(Journey { effort, states, step }));
        }
        effort = (effort + against_inertia) * (distance / come[step]).clamp(3.0, 30.0);
    }
    Ok(None)
}
