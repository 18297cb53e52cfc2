"""These test the installed wheel, each in an empty folder with our sample robots."""

import shutil
from pathlib import Path

import pytest
from support import REPOSITORY, descendants


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(REPOSITORY / "urdf", tmp_path / "urdf")
    shutil.copytree(REPOSITORY / "tests/data/formats", tmp_path / "formats")
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    monkeypatch.setenv("HARNESS_TEST", str(tmp_path))
    yield Path(tmp_path)
    assert descendants(tmp_path) == [], "a process is left"
