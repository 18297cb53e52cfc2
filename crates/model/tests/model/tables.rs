//! Lookup tables in CSV files.

use model::{Diagnostic, Scenario};

use crate::support::*;

fn read(csv: impl AsRef<[u8]>) -> Result<Scenario, Diagnostic> {
    Memory::new().with("lift.csv", csv).scenario(BOAT)
}

#[test]
fn tables_as_spreadsheets_save_them_give_the_same_rows() {
    let mut forms = saved_forms(&format!("Angle (°),Portance é\n{LIFT}"));
    forms.extend(
        [
            "0;0\n10;0,9\n135;-0,25",
            "sep=;\nalpha;cl\n0;0\n10;0.9\n135;-0.25\n;\n",
            "0\t0\n10\t0,9\n135\t-0,25\n",
            "  0   0\n 10   0.9\n135  -0.25\n",
            "\"0\",\"0\"\n\"10\",\"0,9\"\n\"135\",\"-0,25\"\n",
            "Sail; main, 2024\n,,\nangle,value,\n0,0,\n\n10, 9e-1,\n,,\n+135.0 ,-.25,\n",
            "\"Main sail\n0,0\n10,0.9\n135,-0.25\n",
            "value,angle_deg\n0,0\n0.9,10\n-0.25,135\n",
            "0,0,rest\n10,0.9,\n135,-0.25,stalled\n",
            "Reynolds,50000\n\nRun,Alpha,Cd,Cl,Cm\na,0,1,0,1\nb,10,1,0.9,1\nc,135,1,-0.25,1\n",
            "alpha / deg,Lift (N),Sail lift coefficient (-)\n0,0,0\n10,450,0.9\n135,9,-0.25\n",
            "C_L,x\n0,0\n0.9,10\n-0.25,135\n",
            "# measured\n,0,0\n# stall\n,10°,0.9\n,135°,−0.25\n",
        ]
        .map(Vec::from),
    );
    for form in forms {
        let scenario = read(&form).unwrap();
        let rows = boat_of(&scenario).parameters.sail_lift_coeffs.rows();
        assert_eq!(rows, [[0.0, 0.0], [10.0, 0.9], [135.0, -0.25]]);
        assert_eq!(scenario.warnings, []);
    }
}

#[test]
fn ambiguous_tables_are_refused_on_their_line() {
    for (csv, line, words) in [
        ("", None, "no rows"),
        ("angle,value\n", None, "no rows"),
        ("0,0\n\n20,1\n10,2\n", Some(4), "not sorted"),
        ("0,0\n10,0,9\n", Some(2), "decimal commas"),
        ("0,0\n10,\n20,1\n", Some(2), "nothing in column 2"),
        ("0,O\n10,1\n", Some(1), "`O` is not a finite number"),
        ("0,0\n10,NaN\n", Some(2), "not a finite number"),
        ("0,0\n10,1\nTotal,1\n", Some(3), "`Total`"),
        ("0;0.5\n10;1,5\n", Some(2), "decimal point"),
        ("0,0\n10,\"1,200\"\n", Some(2), "thousands"),
        ("alpha [rad],cl\n0,0\n", Some(1), "radians"),
        ("angle,cl\n0,0,1\n10,0,9\n", Some(2), "decimal commas"),
        ("0,0,1\n10,1,1\n", Some(1), "`angle` and `lift`"),
        ("angle,cl main,cl jib\n0,0,1\n", Some(2), "more than two numbers"),
        ("angle,drag\n0,0\n", Some(1), "`drag` is not the lift coefficient"),
        ("angle,Lift (N)\n0,0\n", Some(1), "`Lift (N)` is not the lift coefficient"),
        ("angle Lift (N)\n0 0\n", Some(1), "is not the lift coefficient"),
        ("alpha,CL/CD\n0,0\n", Some(1), "`CL/CD` is not"),
        ("alpha,lift error,cm\n0,0,0\n", Some(2), "`alpha`, `lift error`, `cm`"),
        ("heel angle,speed,cl\n0,0,0\n", Some(2), "`heel angle`"),
        ("angle,cl,cd\n0,0,1\n10,,1\n", Some(3), "nothing in column 2"),
    ] {
        let fault = read(csv).unwrap_err();
        assert_says(&fault, line, words);
        assert!(fault.file.unwrap().ends_with("lift.csv"));
    }
    assert_says(&read(b"PK\x03\x04\x14\0").unwrap_err(), 8, "workbook");
}

#[test]
fn a_mistyped_first_row_is_not_dropped_in_silence() {
    assert_says(&read("O,0.1\n10,1\n").unwrap().warnings[0], 1, "title");
}

fn case(name: &str) -> String {
    std::fs::read_to_string(project().join(format!("tests/data/cases/{name}.csv"))).unwrap()
}

#[test]
fn a_ratio_or_a_force_is_not_taken_for_the_coefficient() {
    let scenario = read(case("lift_over_drag")).unwrap();
    assert_eq!(boat_of(&scenario).parameters.sail_lift_coeffs.rows()[1], [10.0, 0.9]);
    assert_says(
        &read(case("lift_in_newtons")).unwrap_err(),
        2,
        "`angle`, `Lift (N)`, `Coefficient`",
    );
}

#[test]
fn a_polar_of_xfoil_gives_lift_and_drag_in_the_order_of_its_angles() {
    let downwards =
        "   0.000   0.0000   0.00540   0 0 0 0\n  -5.000  -0.5500   0.00850   0 0 0 0\n";
    let polar = case("xfoil") + downwards;
    let boat: Vec<_> = BOAT.lines().filter(|line| !line.starts_with("sail_drag_coeffs")).collect();
    let boat = edit(&boat.join("\n"), "[boat]", "[boat]\nsail_drag_coeffs = 'lift.csv'");
    for form in saved_forms(&polar) {
        let scenario = Memory::new().with("lift.csv", form).scenario(&boat).unwrap();
        let parameters = &boat_of(&scenario).parameters;
        assert_eq!(
            parameters.sail_lift_coeffs.rows(),
            [[-5.0, -0.55], [0.0, 0.0], [10.0, 1.08], [15.0, 1.38]]
        );
        assert_eq!(parameters.sail_drag_coeffs.rows()[2], [10.0, 0.015]);
        assert_eq!(scenario.warnings, []);
    }
    assert_says(&read(polar + "10 1.1 0 0 0 0 0\n").unwrap().warnings[0], 17, "twice");
}
