"""Holds the recorded lines in this folder to a schema. tests/protocol.rs runs it."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

schema = json.loads(Path(sys.argv[1]).read_text())
Draft202012Validator.check_schema(schema)
# The protocol allows keys that it does not list, but ours must all be listed.
for definition in schema["$defs"].values():
    if "properties" in definition:
        definition["additionalProperties"] = False


def validator(name):
    return Draft202012Validator({"$defs": schema["$defs"], "$ref": f"#/$defs/{name}"})


def lines(name):
    texts = (path.read_text() for path in Path().glob(f"{name}.*"))
    return [json.loads(line) for text in texts for line in text.splitlines() if line]


requests, replies = validator("Request"), validator("Reply")
for line in lines("requests"):
    requests.validate(line)
for line in [*lines("replies"), {"progress": "compiling"}, {"states": [[1, None, "-inf"]]}]:
    replies.validate(line)
seen = {line["op"] for line in lines("requests")}
assert seen == {"describe", "load", "reset", "step", "probe"}, seen
assert any("error" in line for line in lines("replies"))

assert not requests.is_valid({"op": "reset", "gravity": [0, 0], "timestep": 1, "state": []})
for wrong in ({"protocol": 1}, {"states": [1, 2]}, {"states": [], "packed": ""}, {"error": 1}):
    assert not replies.is_valid(wrong), wrong
