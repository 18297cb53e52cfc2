//! `<geom>`: its shape, and the mass that it gives its body.

use std::f64::consts::PI;

use nalgebra::{Isometry3, Matrix3, UnitQuaternion, UnitVector3, Vector3};

use super::attributes::{Attributes, BOOLEAN};
use super::meshes::Meshes;
use super::pose::{self, SHORTEST};
use super::settings::Compiler;
use crate::xml::Element;
use crate::{Diagnostic, Geometry, MassProperties, Shape, ShapeRole};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Plane,
    HeightField,
    Sphere,
    Capsule,
    Ellipsoid,
    Cylinder,
    Box,
    Mesh,
}

const KINDS: &[(&str, Kind)] = &[
    ("plane", Kind::Plane),
    ("hfield", Kind::HeightField),
    ("sphere", Kind::Sphere),
    ("capsule", Kind::Capsule),
    ("ellipsoid", Kind::Ellipsoid),
    ("cylinder", Kind::Cylinder),
    ("box", Kind::Box),
    ("mesh", Kind::Mesh),
    ("sdf", Kind::Mesh),
];

/// MuJoCo leaves out a geom with no more mass, in kg, or volume, in m³.
const NEGLIGIBLE: f64 = 1e-14;

/// The attributes of a geom.
#[derive(Clone)]
pub(super) struct GeomSpec<'a> {
    kind: Kind,
    /// Radii and half lengths.
    size: [f64; 3],
    position: [f64; 3],
    rotation: UnitQuaternion<f64>,
    from_to: Option<[f64; 6]>,
    mesh: Option<&'a str>,
    mass: Option<f64>,
    density: f64,
    shell: bool,
    group: f64,
    /// `contype` and `conaffinity`.
    contact_masks: [f64; 2],
}

impl Default for GeomSpec<'_> {
    fn default() -> Self {
        Self {
            kind: Kind::Sphere,
            size: [0.0; 3],
            position: [0.0; 3],
            rotation: UnitQuaternion::identity(),
            from_to: None,
            mesh: None,
            mass: None,
            density: 1000.0,
            shell: false,
            group: 0.0,
            contact_masks: [1.0; 2],
        }
    }
}

impl<'a> GeomSpec<'a> {
    pub(super) fn read(
        &mut self,
        given: Attributes<'a>,
        compiler: &Compiler<'_>,
    ) -> Result<(), Diagnostic> {
        given.read_word("type", KINDS, &mut self.kind)?;
        given.read_first("size", &mut self.size)?;
        given.read_all("pos", &mut self.position)?;
        self.rotation = pose::rotation(given, compiler)?.unwrap_or(self.rotation);
        self.from_to = given.array("fromto")?.or(self.from_to);
        self.mesh = given.text("mesh").or(self.mesh);
        if given.text("mass").is_some() {
            given.read_size("mass", self.mass.insert(0.0))?;
        }
        given.read_size("density", &mut self.density)?;
        given.read_word("shellinertia", BOOLEAN, &mut self.shell)?;
        given.read("group", &mut self.group)?;
        given.read("contype", &mut self.contact_masks[0])?;
        given.read("conaffinity", &mut self.contact_masks[1])
    }

    /// The geom that it describes, inside a frame of its body.
    pub(super) fn place(
        mut self,
        element: &'a Element,
        body_from_frame: &Isometry3<f64>,
    ) -> Result<Geom<'a>, Diagnostic> {
        let fault = |what: &str, fix: &str| {
            Err(element.fault(format!("{} {what}", Attributes(element).label("geom")), fix))
        };
        let mut frame_from_geom = Isometry3::from_parts(self.position.into(), self.rotation);
        let sizes = match self.kind {
            Kind::Plane | Kind::HeightField | Kind::Mesh => 0,
            Kind::Sphere => 1,
            Kind::Capsule | Kind::Cylinder => 2,
            Kind::Ellipsoid | Kind::Box => 3,
        };
        if let Some(ends) = self.from_to {
            let [from, to] = [&ends[..3], &ends[3..]].map(Vector3::from_column_slice);
            let Some((along, length)) = UnitVector3::try_new_and_get(from - to, SHORTEST) else {
                return fault("has the same point twice in `fromto`", "move its ends apart");
            };
            if sizes < 2 {
                let fix = "make its `type` capsule, cylinder, box or ellipsoid";
                return fault("has `fromto`, which its type does not take", fix);
            }
            self.size[1] = self.size[0];
            self.size[sizes - 1] = length / 2.0;
            frame_from_geom =
                Isometry3::from_parts(((from + to) / 2.0).into(), pose::z_towards(along));
        }
        if self.mesh.is_none() && self.size[..sizes].iter().any(|&size| size <= 0.0) {
            let fix = format!("give it, or its class, a `size` of {sizes} numbers above zero");
            return fault("lacks a size", &fix);
        }
        Ok(Geom { element, spec: self, body_from_geom: body_from_frame * frame_from_geom })
    }
}

/// A geom where it stands in its body.
pub(super) struct Geom<'a> {
    element: &'a Element,
    spec: GeomSpec<'a>,
    body_from_geom: Isometry3<f64>,
}

impl Geom<'_> {
    /// `None` for ground, and for a mesh that has no file. An ellipsoid is the box around it.
    pub(super) fn shape(&self, meshes: &Meshes<'_>) -> Option<Shape> {
        let GeomSpec { kind, size, mesh, contact_masks, .. } = self.spec;
        let (radius, length) = (size[0], 2.0 * size[1]);
        let geometry = match kind {
            _ if let Some(mesh) = mesh => meshes.geometry(mesh)?,
            Kind::Plane | Kind::HeightField | Kind::Mesh => return None,
            Kind::Sphere => Geometry::Sphere { radius },
            Kind::Capsule => Geometry::Capsule { radius, length },
            Kind::Cylinder => Geometry::Cylinder { radius, length },
            Kind::Ellipsoid | Kind::Box => Geometry::Box { size: 2.0 * Vector3::from(size) },
        };
        let role = if contact_masks == [0.0; 2] { ShapeRole::Visual } else { ShapeRole::Collision };
        Some(Shape { role, link_from_shape: self.body_from_geom, geometry })
    }

    /// What it adds to its body, if anything. The error says why that cannot be known.
    pub(super) fn mass(
        &self,
        compiler: &Compiler<'_>,
    ) -> Result<Option<MassProperties>, Diagnostic> {
        let GeomSpec { kind, size, mesh, mass, density, shell, group, .. } = self.spec;
        let [first, last] = compiler.inertia_groups;
        if group < first || group > last || mass.unwrap_or(density) == 0.0 || kind == Kind::Plane {
            return Ok(None);
        }
        let depends_on = |what: &str| {
            let fix = "give the body an <inertial>, and leave `inertiafromgeom` at `auto`. \
                       MuJoCo writes one with `saveinertial=\"true\"` in <compiler>";
            Err(self.element.fault(format!("depends on {what}"), fix))
        };
        let (extent, moments) = match kind {
            _ if mesh.is_some() => return depends_on("a mesh"),
            Kind::Mesh | Kind::Plane => return depends_on("a mesh"),
            Kind::HeightField => return depends_on("a height field"),
            Kind::Ellipsoid if shell => return depends_on("the `shellinertia` of an ellipsoid"),
            _ if shell => surface(kind, size),
            _ => volume(kind, size),
        };
        let mass =
            mass.map_or(density * extent, |mass| if extent > NEGLIGIBLE { mass } else { 0.0 });
        let inertia = Matrix3::from_diagonal(&(moments * (mass / extent)));
        let centred = MassProperties { mass, inertia, ..MassProperties::default() };
        Ok((mass > NEGLIGIBLE).then(|| centred.transformed(&self.body_from_geom)))
    }
}

/// A primitive's volume, and its principal moments at a density of 1.
fn volume(kind: Kind, size: [f64; 3]) -> (f64, Vector3<f64>) {
    let (half, radius, length) = (Vector3::from(size), size[0], 2.0 * size[1]);
    let geometry = match kind {
        Kind::Ellipsoid => {
            let solid = MassProperties::of_ellipsoid(&half);
            return (solid.mass, solid.inertia.diagonal());
        }
        Kind::Sphere => Geometry::Sphere { radius },
        Kind::Capsule => Geometry::Capsule { radius, length },
        Kind::Cylinder => Geometry::Cylinder { radius, length },
        _ => Geometry::Box { size: 2.0 * half },
    };
    let shape = Shape { role: ShapeRole::Visual, link_from_shape: Isometry3::identity(), geometry };
    let solid = shape.solid(1.0).expect("a primitive is a solid");
    (solid.mass, solid.inertia.diagonal())
}

/// A primitive's area, and its principal moments as a thin shell with a density of 1.
fn surface(kind: Kind, size: [f64; 3]) -> (f64, Vector3<f64>) {
    if kind == Kind::Box {
        let half = Vector3::from(size);
        let faces = half.map(|it| 8.0 * half.product() / it);
        let spread = faces.zip_map(&half, |own, it| (own + (faces.sum() - own) / 3.0) * it * it);
        return (faces.sum(), moments(spread));
    }
    let (r, h) = (size[0], if kind == Kind::Sphere { 0.0 } else { size[1] });
    let tube = 4.0 * PI * r * h;
    let (ends, across, along) = match kind {
        Kind::Cylinder => (2.0 * PI * r * r, r * r / 4.0, h * h),
        _ => (4.0 * PI * r * r, r * r / 3.0, h * h + h * r + r * r / 3.0),
    };
    let across = tube * r * r / 2.0 + ends * across;
    (tube + ends, moments(Vector3::new(across, across, tube * h * h / 3.0 + ends * along)))
}

/// The moments of inertia, from the integrals of x², y² and z².
fn moments(spread: Vector3<f64>) -> Vector3<f64> {
    Vector3::new(spread.y + spread.z, spread.x + spread.z, spread.x + spread.y)
}
