"""What the tests of the real programs share."""

import json
import os
import shutil
import subprocess
import time
import urllib.parse
from pathlib import Path

import pytest

# Without this, a reference inside one schema is resolved against the schema that led to it.
urllib.parse.uses_relative.append("kerf")

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
FIXTURES = ROOT / "tests" / "fixtures"
BUILD = Path(os.environ.get("KERF_BUILD_DIR", ROOT / "build")).resolve()
BIN = BUILD / "bin"

HAS_GPU = bool(shutil.which("nvidia-smi")) and (
    subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode == 0
)
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="no GPU")
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="../shared is absent")


def kerf(*arguments, status=0, env=None, timeout=600):
    """Runs kerf in the current folder, and holds it to an exit status unless that is None."""
    result = subprocess.run(
        [BIN / "kerf", *map(str, arguments)],
        capture_output=True,
        text=True,
        errors="replace",
        env={**os.environ, **(env or {})},
        timeout=timeout,
    )
    assert status in (None, result.returncode), result.stdout[-3000:] + result.stderr[-3000:]
    return result


def wait_for(condition):
    """Waits until another process has made a condition true."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def refuse_constant(name):
    raise AssertionError(f"{name} is not strict JSON")


def validate(document, schema_name):
    """Checks a document against reports/schema/NAME.schema.json."""
    import jsonschema

    schemas = [json.loads(p.read_text()) for p in (ROOT / "reports" / "schema").glob("*.json")]
    store = {schema["$id"]: schema for schema in schemas}
    schema = store[f"kerf:{schema_name}"]
    resolver = jsonschema.RefResolver.from_schema(schema, store=store)
    jsonschema.Draft7Validator(schema, resolver=resolver).validate(document)


def parse_report(text):
    """Parses a report as strict JSON, and checks it against the schema of its kind."""
    report = json.loads(text, parse_constant=refuse_constant)
    validate(report, report["kind"])
    return report


def kerf_json(*arguments, **options):
    """The checked report that a command prints with `--json -`."""
    return parse_report(kerf(arguments[0], "--json", "-", *arguments[1:], **options).stdout)
