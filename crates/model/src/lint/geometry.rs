//! Holds a link's mass, centre of mass and inertia to its shapes.
//!
//! A real link may be a thin shell with a motor in one corner. So a link is faulted for what no mass
//! inside its shapes could do, and is held to a uniform solid only where the two are far apart.

use nalgebra::{Matrix3, Vector3};

use super::extent::{Extent, axes_of};
use super::forms::Form;
use super::{about, masses, mesh_name, rounded};
use crate::doubts::impossibility;
use crate::mechanism::Link;
use crate::{Diagnostic, MassProperties, Mechanism, PrincipalInertia};

/// In kg/m³. Osmium has 22,590.
const DENSEST: f64 = 23_000.0;

/// That of air, in kg/m³.
const LIGHTEST: f64 = 1.2;

/// By this share of a link's length, its shapes may fall short of the real part.
const SLACK: f64 = 0.05;
const ROUGH_SLACK: f64 = 0.5;

/// How many times smaller than its solid's an inertia may be. A motor that has nearly all of a
/// link's mass in a fifth of its length gives 25.
const MOST_CONCENTRATED: f64 = 50.0;

/// A link with under this share of its body's mass and inertia cannot change how that moves.
const NEGLIGIBLE_SHARE: f64 = 0.01;

/// Each with its size in m.
const LENGTH_UNITS: [(&str, f64); 3] =
    [("millimetres", 1e-3), ("centimetres", 1e-2), ("inches", 0.0254)];

/// Each with its size in kg·m².
const INERTIA_UNITS: [(&str, f64); 5] =
    [("g·m²", 1e-3), ("kg·cm²", 1e-4), ("kg·mm²", 1e-6), ("g·cm²", 1e-7), ("g·mm²", 1e-9)];

const FROM_SHAPE: &str = "`--fix OUT --fix-inertia` writes that of the shape";

/// A mesh or a mass in the wrong unit, after which nothing else about the link can be told.
pub(crate) fn size_fault(link: &Link, form: &Form) -> Option<Diagnostic> {
    let declared = link.mass_properties();
    let of_mesh = |(file, scale, extent): &(String, Vector3<f64>, Extent)| {
        scale_fault(link, &declared, file, scale, extent)
    };
    form.meshes.iter().find_map(of_mesh).or_else(|| {
        // A flat shape may stand for a part of any thickness.
        let room = form.extent.volume().max(1e-3 * form.extent.length().powi(3));
        let (mass, density) = (declared.mass, declared.mass / room);
        let what = format!(
            "has {} kg in at most {} m³, which is denser than any metal: the mass may be in grams",
            rounded(mass),
            rounded(room)
        );
        let fix =
            format!("if so, write {} kg, and check the inertia's unit too", rounded(mass / 1e3));
        let densest = if form.is_rough { 4.0 * DENSEST } else { DENSEST };
        (room > 0.0 && density > densest).then(|| about(link, &what, &fix))
    })
}

fn scale_fault(
    link: &Link,
    declared: &MassProperties,
    file: &str,
    scale: &Vector3<f64>,
    extent: &Extent,
) -> Option<Diagnostic> {
    // A uniform rod of the declared inertia is this long.
    let (length, expected) = (extent.length(), (12.0 * declared.spread().trace()).sqrt());
    let measured = format!("has the mesh {}, which is {} m long", mesh_name(file), rounded(length));
    let times =
        |factor: f64| scale.iter().map(|it| rounded(it * factor)).collect::<Vec<_>>().join(" ");
    if length > 2.0 && declared.mass < 0.1 * extent.volume() && length > 10.0 * expected {
        let misfit = |size: f64| (length * size / expected).ln().abs();
        let fitting = LENGTH_UNITS.into_iter().find(|it| misfit(it.1) < 2_f64.ln());
        let (unit, size) = fitting.unwrap_or(LENGTH_UNITS[0]);
        let what = format!(
            "{measured}, for a mass of {} kg: the mesh may be in {unit}",
            rounded(declared.mass)
        );
        return Some(about(
            link,
            &what,
            &format!("if so, give the <mesh> the scale `{}`", times(size)),
        ));
    }
    let what = format!("{measured}: it may be in metres already, and scaled as if in millimetres");
    (length < 2e-3 && expected > 100.0 * length && scale.amax() < 0.1)
        .then(|| about(link, &what, &format!("if so, give the <mesh> the scale `{}`", times(1e3))))
}

pub(super) fn fault(
    mechanism: &Mechanism,
    index: usize,
    form: Option<&Form>,
) -> Option<Diagnostic> {
    let link = &mechanism.parts().links()[index];
    let matters = matters(mechanism, index);
    let of_centre = form.filter(|_| matters).and_then(|form| centre_fault(link, form));
    of_centre.or_else(|| inertia_fault(mechanism, index, form)).or_else(|| {
        let (mass, volume) = (link.mass_properties().mass, form?.solid?.mass);
        let what = format!(
            "has {} kg in a shape of {} m³, which is lighter than air: \
             the mass may be a placeholder, or in tonnes",
            rounded(mass),
            rounded(volume)
        );
        (matters && mass < LIGHTEST * volume)
            .then(|| about(link, &what, "give the part's mass in kg"))
    })
}

fn matters(mechanism: &Mechanism, link: usize) -> bool {
    let (body, body_from_link) = mechanism.placement(link);
    let whole = mechanism.bodies()[*body].mass_properties;
    let own = mechanism.parts().links()[link].mass_properties().transformed(body_from_link);
    own.mass > NEGLIGIBLE_SHARE * whole.mass
        || own.inertia_about(&whole.center_of_mass).trace()
            > NEGLIGIBLE_SHARE * whole.inertia.trace()
}

fn slack(form: &Form) -> f64 {
    form.extent.length() * if form.is_rough { ROUGH_SLACK } else { SLACK }
}

pub(crate) fn centre_fault(link: &Link, form: &Form) -> Option<Diagnostic> {
    let centre = link.mass_properties().center_of_mass;
    let is_inside = |point: &Vector3<f64>| form.extent.distance_to(point) <= slack(form);
    if is_inside(&centre) {
        return None;
    }
    let (distance, length) = (form.extent.distance_to(&centre), form.extent.length());
    let slip = if distance > 10.0 * length && is_inside(&(centre / 1e3)) {
        "it may be in millimetres"
    } else if (0..3).any(|axis| {
        is_inside(&centre.map_with_location(|at, _, it| if at == axis { -it } else { it }))
    }) {
        "a sign may be wrong, as in a mirrored part, or it may be given in another frame"
    } else {
        "it may be given in another frame, such as the assembly's"
    };
    let what = format!(
        "has its centre of mass at least {} m outside its shape: {slip}",
        rounded(distance)
    );
    let hint = form.solid.map_or(String::new(), |solid| {
        let place: Vec<_> = solid
            .center_of_mass
            .iter()
            .map(|it| format!("{:.4}", (it * 1e4).round() / 1e4 + 0.0))
            .collect();
        format!("; the shape's own centre is at `{}`", place.join(" "))
    });
    Some(about(link, &what, &format!("give the inertial's origin in m, in the link's frame{hint}")))
}

pub(crate) fn inertia_fault(
    mechanism: &Mechanism,
    index: usize,
    form: Option<&Form>,
) -> Option<Diagnostic> {
    let link = &mechanism.parts().links()[index];
    let declared = link.mass_properties();
    let is_tensor =
        declared.inertia != Matrix3::zeros() && impossibility(&declared.inertia).is_none();
    if !(declared.mass > 0.0 && is_tensor) {
        return None;
    }
    let Some(form) = form else {
        return masses::shared_placeholder(mechanism, link).filter(|_| matters(mechanism, index));
    };
    let (spread, matters) = (declared.spread(), matters(mechanism, index));
    let excess = excess(form, &declared.center_of_mass, &spread);
    let solid = form.solid.map(|solid| solid.spread());
    let is_unlike = |solid: &Matrix3<f64>| {
        let moments = PrincipalInertia::of(
            &MassProperties::with_spread(declared.mass, Vector3::zeros(), solid).inertia,
        )
        .moments;
        moments.iter().any(|moment| (moment / declared.inertia[0]).ln().abs() > 2_f64.ln())
    };
    if let Some(moment) = round_number(link).filter(|_| matters)
        && (excess > 1.0 || solid.as_ref().is_some_and(is_unlike))
    {
        let what = format!(
            "has {moment:e} kg·m² about every axis, unlike its shape: it looks like a placeholder"
        );
        return Some(about(link, &what, &format!("give the part's real inertia; {FROM_SHAPE}")));
    }
    if excess > 1.0 && matters {
        let (slip, fix) = slip_behind_excess(form, &declared);
        let what = format!("has an inertia that no mass inside its shape could have: {slip}");
        return Some(about(link, &what, &format!("{fix}; {FROM_SHAPE}")));
    }
    let solid = solid.filter(|_| matters && !form.is_rough)?;
    if let Some([own, shape]) = long_axis(&spread).zip(long_axis(&solid)).map(<[_; 2]>::from)
        && own.dot(&shape).abs() < 0.5
    {
        let what =
            "has the inertia of a long part that lies across its shape: its axes may be swapped";
        return Some(about(link, what, &format!("{SWAPPED_FIX}; {FROM_SHAPE}")));
    }
    let ratio = solid.trace() / spread.trace();
    let what = format!(
        "has an inertia {} times smaller than that of its shape as a solid of its mass: \
         it may have been converted to kg·m² twice, or computed for another mass",
        rounded(ratio)
    );
    (ratio > MOST_CONCENTRATED)
        .then(|| about(link, &what, &format!("give it in kg·m²; {FROM_SHAPE}")))
}

const SWAPPED_FIX: &str =
    "check the order of ixx, iyy and izz, and the `rpy` of the inertial and of the shape";

/// The one moment of a tensor that is a power of ten about every axis.
fn round_number(link: &Link) -> Option<f64> {
    let tensor = link.inertial?.tensor;
    let power = tensor[0].log10();
    (tensor == Matrix3::identity() * tensor[0] && (power - power.round()).abs() < 1e-9)
        .then_some(tensor[0])
}

/// Above 1 if no mass inside the form has this spread about this centre.
///
/// Along any direction, a mass between `low` and `high` with its centre at `c` has a variance of at
/// most (high − c)(c − low), which it reaches with all of it at the two ends.
fn excess(form: &Form, centre: &Vector3<f64>, spread: &Matrix3<f64>) -> f64 {
    let slack = slack(form);
    let along = |direction: Vector3<f64>| {
        let ([low, high], at) = (form.extent.along(&direction), centre.dot(&direction));
        let most = ((high - at).max(0.0) + slack) * ((at - low).max(0.0) + slack);
        direction.dot(&(spread * direction)) / most
    };
    form.extent.axes.into_iter().chain(axes_of(spread)).map(along).fold(0.0, f64::max)
}

fn slip_behind_excess(form: &Form, declared: &MassProperties) -> (String, String) {
    let (centre, spread) = (declared.center_of_mass, declared.spread());
    let fits = |spread: &Matrix3<f64>| excess(form, &centre, spread) <= 1.0;
    // About a uniform solid's. It only chooses between the slips.
    let typical = form.solid.map_or(form.extent.length().powi(2) / 8.0, |it| it.spread().trace());
    let misfit = |size: f64| (size * spread.trace() / typical).ln().abs();
    let unit = INERTIA_UNITS.into_iter().min_by(|a, b| misfit(a.1).total_cmp(&misfit(b.1)));
    if let Some((unit, size)) =
        unit.filter(|it| misfit(it.1) < 4_f64.ln() && fits(&(spread * it.1)))
    {
        return (format!("it may be in {unit}"), format!("if so, multiply it by {size:e}"));
    }
    let shifted = spread - centre * centre.transpose();
    let is_possible =
        impossibility(&MassProperties::with_spread(1.0, centre, &shifted).inertia).is_none();
    if is_possible && fits(&shifted) {
        let slip = "it may be taken about the link's origin";
        return (slip.into(), "give it about the centre of mass".into());
    }
    let moments = axes_of(&spread).map(|axis| axis.dot(&(spread * axis)));
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let turned = |order: [usize; 3]| -> Matrix3<f64> {
        form.extent
            .axes
            .iter()
            .zip(order)
            .map(|(axis, at)| moments[at] * axis * axis.transpose())
            .sum()
    };
    if orders.map(turned).iter().any(fits) {
        return ("it would fit with its axes swapped".into(), SWAPPED_FIX.into());
    }
    let excess = rounded(excess(form, &centre, &spread));
    let slip = format!("along one direction it is at least {excess} times too large");
    (slip, "check that it is this part's, in kg·m², about the centre of mass".into())
}

/// The direction in which a mass is spread at least twice as far as in any other, if there is one.
fn long_axis(spread: &Matrix3<f64>) -> Option<Vector3<f64>> {
    let mut axes = axes_of(spread).map(|axis| (axis.dot(&(spread * axis)), axis));
    axes.sort_by(|a, b| a.0.total_cmp(&b.0));
    (axes[2].0 > 4.0 * axes[1].0).then_some(axes[2].1)
}
