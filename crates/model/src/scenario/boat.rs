//! The `[boat]` table.

use nalgebra::Matrix3;

use super::field::{Fault, Field, Value, angles, held, or_zero};
use super::format::{BoatTable, InitialTable, InputsTable, Table, TorqueLawName};
use super::reader::{Reader, Refusal, merge, times};
use crate::table_header::Quantity;
use crate::{
    BoatInputs, BoatParameters, BoatScenario, Clock, Diagnostic, LookupTable, PlanarState,
    Schedule, TableError, TorqueLaw, read_text, table_file,
};

/// Where a foil trails straight aft.
const CENTRED_DEG: f64 = 180.0;

pub(super) fn read(
    reader: &mut Reader<'_>,
    table: BoatTable,
    clock: Clock,
) -> Result<BoatScenario, Refusal> {
    let parameters = BoatParameters {
        timestep: clock.timestep(),
        mass: table.mass.positive()?,
        inertia: yaw_inertia(reader, &table.inertia)?,
        air_density: table.air_density.not_negative()?,
        water_density: table.water_density.not_negative()?,
        sail_lift_coeffs: lookup(reader, &table.sail_lift_coeffs, Quantity::Lift)?,
        sail_drag_coeffs: lookup(reader, &table.sail_drag_coeffs, Quantity::Drag)?,
        sail_areas: lookup(reader, &table.sail_areas, Quantity::Area)?,
        rudder_drag_coeffs: lookup(reader, &table.rudder_drag_coeffs, Quantity::Drag)?,
        rudder_areas: lookup(reader, &table.rudder_areas, Quantity::Area)?,
        sail_dist: table.sail_dist.not_negative()?,
        rudder_dist: table.rudder_dist.not_negative()?,
    };
    Ok(BoatScenario {
        parameters,
        torque_law: match table.torque_law {
            None | Some(TorqueLawName::SineOfAttack) => TorqueLaw::SineOfAttack,
            Some(TorqueLawName::CrossProduct) => TorqueLaw::CrossProduct,
        },
        initial: initial(&table.initial.unwrap_or_default())?,
        inputs: inputs(&table.inputs.unwrap_or_default())?,
    })
}

fn yaw_inertia<Form>(reader: &mut Reader<'_>, field: &Field<Form>) -> Result<f64, Fault> {
    let rows = match (&field.value, field.rows()) {
        (_, Some([x, y, z])) => [x.numbers::<3>()?, y.numbers()?, z.numbers()?],
        (Value::List(_), _) => return Err(field.unfit("write a number, or 3 rows of 3 numbers")),
        _ => return field.positive(),
    };
    let tensor = Matrix3::from(rows);
    if (tensor - tensor.transpose()).amax() > 1e-9 * tensor.amax() {
        return Err(field.fault("is not symmetric", "make each row equal to its column"));
    }
    let [zx, zy, zz] = rows[2];
    if zz <= 0.0 {
        let predicate = format!("must be positive about the yaw axis, but is {zz:?}");
        return Err(field.fault(predicate, "make the last number of the last row above zero"));
    }
    if zx != 0.0 || zy != 0.0 {
        reader.warn(field.fault(
            "couples yaw to roll or pitch, which a boat in the plane does not have",
            format!("write `inertia = {zz:?}`, which is all that is used"),
        ));
    }
    Ok(zz)
}

fn initial(table: &InitialTable) -> Result<PlanarState, Fault> {
    let [heading] = angles(&table.heading, &table.heading_deg)?;
    let [yaw_rate] = angles(&table.yaw_rate, &table.yaw_rate_deg)?;
    let position = or_zero::<_, 2>(&table.position)?.into();
    Ok(PlanarState {
        position,
        heading,
        velocity: or_zero::<_, 2>(&table.velocity)?.into(),
        yaw_rate,
    })
}

fn inputs(table: &InputsTable) -> Result<Schedule<BoatInputs>, Refusal> {
    let flows = [held::<_, 2>(&table.wind, 0.0)?, held(&table.current, 0.0)?];
    let foils =
        [held::<_, 1>(&table.sail_deg, CENTRED_DEG)?, held(&table.rudder_deg, CENTRED_DEG)?];
    let changes = flows.iter().flat_map(times).chain(foils.iter().flat_map(times));
    Ok(merge(changes, 6, |time| {
        let [wind, current] = flows.each_ref().map(|flow| (*flow.at(time)).into());
        let [sail_deg, rudder_deg] = foils.each_ref().map(|foil| foil.at(time)[0]);
        BoatInputs { wind, current, sail_deg, rudder_deg }
    })?)
}

fn lookup(reader: &mut Reader<'_>, field: &Table, holds: Quantity) -> Result<LookupTable, Refusal> {
    if let Value::Text(_) = field.value {
        return lookup_in_file(reader, field, holds);
    }
    let fix = "write rows as [[angle_deg, value], ...], or the path of a CSV file";
    let rows = field.rows().ok_or_else(|| field.unfit(fix))?;
    let numbers = rows.iter().map(Field::numbers).collect::<Result<Vec<_>, _>>()?;
    let place = |it: RowFault| rows[it.row].fault(it.predicate, it.fix);
    let (table, doubt) = check(&numbers, holds).map_err(place)?;
    doubt.into_iter().for_each(|doubt| reader.warn(place(doubt)));
    Ok(table)
}

fn lookup_in_file(
    reader: &mut Reader<'_>,
    field: &Table,
    holds: Quantity,
) -> Result<LookupTable, Refusal> {
    let (path, text) = reader.follow(field, |path| read_text(path, reader.files))?;
    let file = table_file::parse(&text, holds).map_err(|fault| fault.in_file(&path))?;
    let place = |it: RowFault| {
        Diagnostic::new(format!("the table {}", it.predicate), it.fix)
            .in_file(&path)
            .at_line(file.lines.get(it.row).copied())
    };
    let (table, doubt) = check(&file.rows, holds).map_err(place)?;
    reader.warnings.extend(file.warnings.iter().map(|doubt| doubt.clone().in_file(&path)));
    reader.warnings.extend(doubt.map(place));
    Ok(table)
}

struct RowFault {
    row: usize,
    predicate: String,
    fix: &'static str,
}

/// The table, and the first thing that is doubtful in it.
fn check(rows: &[[f64; 2]], holds: Quantity) -> Result<(LookupTable, Option<RowFault>), RowFault> {
    let table = LookupTable::new(rows).map_err(|error| match error {
        TableError::Unsorted(row) => RowFault {
            row,
            predicate: format!(
                "is not sorted: the angle {} follows {}",
                rows[row][0],
                rows[row - 1][0]
            ),
            fix: "sort the rows by rising angle, with no angle twice",
        },
        TableError::Empty | TableError::NotFinite(_) => RowFault {
            row: 0,
            predicate: "has no rows of finite numbers".into(),
            fix: "give two columns: the angle of attack in degrees, and the value",
        },
    })?;
    let negative = rows.iter().position(|row| row[1] < 0.0 && holds != Quantity::Lift).map(|row| {
        let [angle, value] = rows[row];
        let predicate = format!("is negative at {angle}°: {value}");
        RowFault { row, predicate, fix: "an area or a drag coefficient is zero or more" }
    });
    let beyond = rows.iter().position(|row| row[0].abs() > 180.0).map(|row| RowFault {
        row,
        predicate: format!("has the angle {}°, which is never looked up", rows[row][0]),
        fix: "the angle of attack runs from -180 to 180: write 270 as -90",
    });
    match negative {
        Some(fault) if holds == Quantity::Area => Err(fault),
        doubt => Ok((table, doubt.or(beyond))),
    }
}
