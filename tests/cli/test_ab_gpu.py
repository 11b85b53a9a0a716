import pytest
from support import BIN, kerf_json, needs_gpu

pytestmark = needs_gpu


@pytest.mark.parametrize(
    "plant, reason",
    [
        ("spill", ("spill", "relax_all")),
        ("copy", ("copy", "d2d")),
        ("sync", ("synchronization", None)),
    ],
)
def test_a_planted_slowdown_is_named(plant, reason):
    report = kerf_json("ab", BIN / "gate-base", BIN / f"gate-{plant}", status=1)
    first = report["cases"][0]["changes"][0]
    assert (first["id"], first["where"]) == reason
