import io
import json
import zipfile
from dataclasses import replace

import onnx
import pytest

from slgpn.diagnosis.bundle import Bundle, shipped_bundle
from slgpn.errors import Conflict, InvalidBundle, NotFound
from slgpn.signals.features import FrontEnd
from tests.support.bundles import scale_embedding, variant
from tests.support.machine import recording, recordings


def rewritten(member, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(shipped_bundle())) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return out.getvalue()


def with_index(**changes):
    return rewritten("bundle.json", lambda data: json.dumps(json.loads(data) | changes))


def external(model):
    tensor = model.graph.initializer[0]
    onnx.external_data_helper.set_external_data(tensor, "weights.bin")
    tensor.ClearField("raw_data")


BROKEN = {
    "not a whole": lambda: shipped_bundle()[:-100],
    "checksum": lambda: rewritten("embedder.onnx", lambda data: data + b"\0"),
    "newer slgpn": lambda: with_index(format=99),
    "external data": lambda: variant(edit=external),
    "custom operators": lambda: variant(edit=lambda m: setattr(m.graph.node[0], "domain", "acme")),
    "does not run": lambda: variant(edit=lambda m: setattr(m.graph.node[0], "op_type", "Nothing")),
    "trial run": lambda: variant(edit=lambda m: scale_embedding(m, float("nan"))),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_bad_bundle_is_refused_with_its_cause(open_registry, cause):
    registry = open_registry()
    with pytest.raises(InvalidBundle, match=cause):
        registry.models.register(BROKEN[cause]())
    assert len(registry.models.all()) == 1


def test_versions_count_up_and_the_same_bundle_keeps_its_own(registry):
    bundles = [variant(), variant(classes=slice(3)), variant()]
    assert [registry.models.register(b).id for b in bundles] == ["field:1", "field:2", "field:1"]
    assert len(registry.catalogs.put("site", model="field", with_classes=True).classes) == 3
    with pytest.raises(NotFound):
        registry.catalogs.put("other", model="field:3")


def test_promotion_keeps_samples_and_codes_and_can_be_rolled_back(
    registry, open_registry, database_url
):
    registry.enroll("outer", recordings("outer"), catalog="default")
    registry.refine(recordings("outer", 2, first=20), catalog="default")
    before = registry.catalogs.get("default")
    registry.models.register(variant(classes=slice(None, None, -1)))
    for _ in range(2):
        result = registry.models.promote("default", "field:1")
        assert (result.promoted, result.candidate.tested, result.candidate.right) == (True, 5, 5)
        fresh = open_registry(database_url=database_url)
        after = fresh.catalogs.get("default")
        assert (after.classes, after.unlabelled_count) == (before.classes, 2)
        [answer] = fresh.diagnose_batch(recording("outer", 100))
        assert (answer.model, answer.fault_class) == ("field:1", "outer")
        assert registry.catalogs.rollback("default", before.revision).model == "base:1"


def test_a_model_that_scores_worse_needs_force(registry):
    for label in ("normal", "outer"):
        registry.enroll(label, recordings(label), catalog="site")
    registry.models.register(variant(classes=slice(0), edit=lambda m: scale_embedding(m, 0)))
    trial = registry.models.promote("site", "field", dry_run=True)
    assert trial.candidate.right < trial.current.right == 10
    with pytest.raises(Conflict, match="scores worse"):
        registry.models.promote("site", "field")
    assert registry.catalogs.get("site").model == "base:1"
    assert registry.models.promote("site", "field", force=True).promoted


def test_a_model_that_lacks_a_class_needs_force(registry):
    dropped = registry.catalogs.get("default").classes[-1].label
    registry.models.register(variant(classes=slice(9)))
    with pytest.raises(Conflict, match=f"drop {dropped}"):
        registry.models.promote("default", "field")
    assert registry.models.promote("default", "field", force=True).dropped_classes == [dropped]


def test_samples_too_short_for_the_new_model_need_force(open_registry):
    registry = open_registry()
    registry.enroll(
        "outer", [*recordings("outer"), recording("outer", 9, duration=0.1)], catalog="site"
    )
    bundle = Bundle.from_bytes(variant(classes=slice(0)))
    # With no floor, the graph takes as many values from 270 bands.
    longer = replace(bundle, front_end=FrontEnd(window=2048, bands=bundle.front_end.width))
    registry.models.register(longer.to_bytes())
    with pytest.raises(Conflict, match="1 samples cannot be used"):
        registry.models.promote("site", "field")
