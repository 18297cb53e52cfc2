"""The calls and their results, which need no other engine."""

import gc
from pathlib import Path

import pytest
from support import PENDULUM, causes

import physics_harness as ph


def test_a_result_has_the_findings_and_prints_them():
    result = ph.check(Path(PENDULUM), ["rapier", "rapier:stock"], seed=0, timestep=0.002)
    assert [run.verdict for run in result.runs] == ["pass", "fail"]
    damping = result.runs[1].findings[0]
    assert (damping.cause, damping.joint, damping.line) == ("damping", "pivot", 16)
    assert damping.observed == pytest.approx(0.1, rel=1e-3)
    assert result.data["scenarios"][0]["motions"][0]["timestep"] == 0.002
    assert not result
    with pytest.raises(AssertionError, match=r"(?s)joint `pivot` has 0\.1.*fix: .*damping_mut"):
        result.assert_passed()
    assert "<dynamics>" in repr(result)
    assert "&lt;dynamics&gt;" in result._repr_html_()


def test_a_report_stays_only_if_it_is_wanted(folder):
    result = ph.run("pendulum_swing")
    result.assert_passed()
    report = result.report
    assert report.is_file()
    del result
    kept = ph.run("pendulum_swing", out="kept").report
    with pytest.raises(AssertionError) as failure:
        ph.check(PENDULUM, "rapier:stock").assert_passed()
    named = Path(str(failure.value).split("The report is ")[1])
    del failure
    gc.collect()
    assert [it.exists() for it in (report, kept, named)] == [False, True, True]


def test_a_baseline_accepts_known_failures_and_no_others():
    failing = ph.check(PENDULUM, "rapier:stock")
    with pytest.raises(ph.HarnessError, match=r"known\.json"):
        failing.assert_passed("known.json")
    failing.bless("known.json")
    ph.check(PENDULUM, "rapier:stock").assert_passed("known.json", strict=True)
    with pytest.raises(AssertionError, match="worse"):
        ph.check("urdf/cart_pole.urdf", "rapier:stock").assert_passed("known.json")


def test_what_an_engine_cannot_do_is_no_pass():
    result = ph.check("formats/arm.sdf", "rapier:stock")
    assert (result.runs[0].verdict, causes(result)) == ("unsupported", [])
    assert "no importer for SDF" in result.runs[0].error.message
    with pytest.raises(AssertionError, match="no importer for SDF"):
        result.assert_passed()


def test_diff_pairs_joints_and_lists_differences():
    same = ph.diff("formats/arm.xml", "formats/arm.sdf")
    assert same.same
    assert [pair.a for pair in same.joints] == ["shoulder", "elbow"]
    heavier = Path("formats/arm.xml").read_text().replace('mass="1.2"', 'mass="1.5"')
    Path("heavier.xml").write_text(heavier)
    other = ph.diff("formats/arm.xml", "heavier.xml")
    assert other.differences == (ph.Difference("mass", "elbow", 1.2, 1.5, "kg"),)
    with pytest.raises(AssertionError, match="not the same machine"):
        other.assert_passed()
    assert ph.diff("formats/arm.xml", "heavier.xml", tolerance=0.5).same


def test_lint_gives_errors_and_warnings_with_their_lines():
    text = Path(PENDULUM).read_text()
    Path("bad.urdf").write_text(text.replace('mass value="1"', 'mass value="one"'))
    Path("odd.urdf").write_text(text.replace('izz="5e-05"', 'izz="5"'))
    assert ph.lint(PENDULUM, strict=True).passed
    bad, odd = ph.lint("bad.urdf"), ph.lint("odd.urdf")
    assert (bad.passed, bad.errors[0].file, bad.errors[0].line) == (False, "bad.urdf", 8)
    assert odd.passed and odd.warnings[0].fix
    with pytest.raises(AssertionError, match=r"odd\.urdf"):
        ph.lint("odd.urdf", strict=True).assert_passed()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ph.check("absent.urdf"), r"absent\.urdf"),
        (lambda: ph.check(PENDULUM, "rapeir"), "`rapier`"),
        (lambda: ph.check(PENDULUM, timestep=-1), "positive step"),
        (lambda: ph.run("--help"), "--help"),
        (lambda: ph.diff(PENDULUM, "absent.xml"), r"absent\.xml"),
        (lambda: ph.lint(), "no robot is selected"),
    ],
)
def test_refused_input_raises_with_the_reason(call, words, folder):
    with pytest.raises(ph.HarnessError, match=words):
        call()
    assert list((folder / "tmp").iterdir()) == []


def test_the_wheel_is_typed_and_has_the_helper():
    import harness_adapter

    for package in (ph, harness_adapter):
        assert Path(package.__file__).with_name("py.typed").is_file()
        assert "site-packages" in package.__file__
