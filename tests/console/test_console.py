from datetime import timedelta

import pytest
from playwright.sync_api import expect

from slgpn.records.assets import Sensor
from slgpn.records.submission import Submission
from slgpn.signals.recording import Recording
from tests.support.bundles import scale_embedding, variant
from tests.support.machine import BEARING, MACHINE, RATE, hour, moving, recording, recordings
from tests.support.server import eventually

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;?#%41"
LABEL = f"</script>{MARKUP}"
REFRESH_MS = 10_000


@pytest.fixture
def marked_up(client, name):
    """A catalog whose name, fault label, description and notes are all markup."""
    catalog = client.catalogs.put(f"{name}{MARKUP}", description=LABEL, note=LABEL).name
    client.enroll("normal", recordings("normal"), catalog=catalog)
    client.enroll(LABEL, recordings("outer"), catalog=catalog, note=LABEL)
    return catalog


@pytest.fixture
def asset(client, marked_up):
    return client.assets.put([Sensor(f"T {marked_up}", marked_up, RATE, "<b>g</b>")])[0].name


def send(client, asset, items, first=0):
    stamped = [Submission(item, None, asset, hour(n)) for n, item in enumerate(items, first)]
    return client.diagnose_batch(stamped)


def test_an_alarm_is_found_and_acknowledged_by_keyboard(console, server, client, asset):
    page = console.page
    send(client, asset, recordings("outer", 3, first=20))
    console.open(server, "fleet")
    page.get_by_label("Filter by name").fill(asset)
    expect(page.locator("tbody tr")).to_contain_text([f"Alarmunacknowledged{asset}"])
    console.tab_to(page.get_by_role("link", name=asset))
    page.keyboard.press("Enter")
    expect(console.panel("Latest reading")).to_contain_text(LABEL)
    expect(console.panel("Spectrum").locator(".u-legend")).to_contain_text(LABEL)
    console.tab_to(page.get_by_role("button", name="Acknowledge"))
    page.keyboard.press("Enter")
    page.keyboard.insert_text(LABEL)
    page.keyboard.press("Enter")
    expect(console.panel("Events")).to_contain_text(LABEL)
    assert client.assets.get(asset).acknowledged


def test_a_baseline_takes_local_times_and_a_reset_forgets_it(console, server, client, asset):
    send(client, asset, recordings("normal", 4, first=20))
    console.open(server, "assets", asset)
    expect(console.panel("Sensor")).to_contain_text("off: needs a baseline")
    with console.page.expect_download() as download:
        console.press("Download CSV")
    assert len(download.value.path().read_text().splitlines()) == 5
    console.press("Set baseline")
    console.fill("Until", f"{hour(2) + timedelta(hours=9):%Y-%m-%dT%H:%M}")
    console.press("Set baseline")
    expect(console.page.locator(".toast")).to_contain_text("3 readings set the level")
    expect(console.page.locator("dialog")).to_have_count(0)
    console.press("Reset")
    console.press("Reset")
    expect(console.panel("Events")).to_contain_text("Reset by local")
    assert client.assets.get(asset).baseline_rms is None


def test_the_fleet_follows_the_service_and_says_when_it_cannot(console, server, client, asset):
    page = console.page
    console.open(server, "fleet")
    row = page.get_by_role("row").filter(has_text=asset)
    expect(row).to_contain_text("No data")
    send(client, asset, [*recordings("normal", 1, 20), *[Recording([0.0] * 2048, RATE)] * 3])
    page.clock.fast_forward(REFRESH_MS)
    expect(row).to_contain_text("Sensor broken")
    expect(row).not_to_contain_text("normal", ignore_case=True)
    console.expected = ["ERR_INTERNET_DISCONNECTED"]
    page.context.set_offline(True)
    page.clock.fast_forward(REFRESH_MS)
    expect(page.locator("main")).to_contain_text("Not updated since")
    expect(page.locator("#contact")).to_contain_text("No contact with the service")
    page.context.set_offline(False)
    page.clock.fast_forward(REFRESH_MS)
    expect(page.locator("#contact")).to_be_empty()


def test_a_dropped_file_is_diagnosed_once_its_rate_is_given(console, server, marked_up, saved):
    page, console.expected = console.page, ["status of 422"]
    console.open(server, "diagnose")
    page.locator("[name=catalog]").select_option(marked_up)
    dropped = page.evaluate_handle(
        "([text, name]) => { const d = new DataTransfer(); d.items.add(new File([text], name));"
        " return d }",
        [saved("outer", 30, duration=2).read_text(), f"{MARKUP}.csv"],
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.get_by_label("Sample rate (Hz)")).to_be_focused()
    page.get_by_text("Bearing and motion").click()
    boxes = {"Sample rate (Hz)": RATE, "Speed (rpm)": MACHINE.rpm}
    for label, value in (boxes | {name.upper(): order for name, order in BEARING.items()}).items():
        console.fill(label, str(value))
    console.press("Diagnose")
    expect(console.panel("Verdict").locator(".headline")).to_have_text(f"Fault{LABEL}")
    expect(console.panel("Envelope spectrum")).to_contain_text("Located: outer race")
    expect(page.locator("canvas")).to_have_count(3)


def test_enrolling_shows_its_effect_first_and_can_be_rolled_back(
    console, server, client, marked_up, saved
):
    console.open(server, "catalogs", marked_up, "enrol")
    console.fill("Label", "first thought")
    console.page.set_input_files("[name=file]", [saved("inner", 1), saved("inner", 2)])
    console.fill("Sample rate (Hz)", str(RATE))
    for label in ("a draft", "inner"):
        console.fill("Label", label)
        console.press("Preview")
        expect(console.scope()).to_contain_text(f"2 recordings would start the new class {label}")
    assert client.catalogs.get(marked_up).revision == 3
    console.press("Enrol 2 recordings")
    expect(console.scope()).to_contain_text("Revision 4")
    console.page.get_by_role("link", name="Revisions").click()
    console.press("Roll back to revision 3")
    expect(console.page.locator("dialog")).to_contain_text("Enrolled 2 samples as 'inner'")
    console.press("Roll back")
    expect(console.page.locator(".toast")).to_contain_text("The class inner was dropped.")
    console.page.get_by_role("button", name="Dismiss").click()


def test_suspect_labels_are_corrected_or_confirmed(console, server, client, marked_up):
    client.enroll("normal", [Submission(recording("outer", 9), MARKUP)], catalog=marked_up)
    client.enroll(LABEL, [Submission(recording("normal", 9), "sound")], catalog=marked_up)
    console.open(server, "catalogs", marked_up)
    expect(console.page.locator(".map .doubt")).to_have_count(2)
    console.press(MARKUP)
    expect(console.panel("By the other samples").locator(".headline")).to_contain_text(LABEL)
    console.page.keyboard.press("Escape")
    expect(console.page.locator("dialog")).to_have_count(0)
    console.press(f"Relabel {MARKUP}")
    console.press("Relabel")
    expect(console.page.locator("dialog")).to_have_count(0)
    console.press("Confirm sound")
    console.press("Confirm")
    expect(console.page.locator("dialog")).to_have_count(0)
    moved, confirmed = client.labels.samples(marked_up, offset=10).samples
    assert (moved.label, confirmed.confirmed) == (LABEL, True)
    console.press(f"Edit {LABEL}")
    console.fill("Label", "outer")
    console.press("Save")
    expect(console.panel("Classes").locator("b")).to_have_text(["normal", "outer"])


def test_a_worse_model_is_promoted_only_by_force(console, server, client, catalog, tmp_path):
    (path := tmp_path / "blind").write_bytes(variant(catalog, edit=lambda m: scale_embedding(m, 0)))
    console.open(server, "catalogs", catalog, "models")
    console.press("Register a bundle")
    console.page.set_input_files("dialog [name=file]", path)
    console.press("Register")
    expect(console.page.locator("dialog")).to_have_count(0)
    console.press(f"Compare {catalog}:1")
    expect(console.page.locator("dialog")).to_contain_text("scores worse")
    console.press("Promote")
    expect(console.page.get_by_label("Promote it despite this")).to_be_focused()
    console.page.keyboard.press("Space")
    console.press("Promote")
    expect(console.page.locator(".heading")).to_contain_text(f"model {catalog}:1")


def test_naming_a_group_enrols_those_that_are_ticked(console, server, client, marked_up, asset):
    send(client, asset, [moving("inner", seed) for seed in range(4)])
    console.open(server, "review", marked_up)
    console.panel("Group 1").get_by_role("checkbox").first.uncheck()
    expect(console.panel("Group 1").locator("canvas")).to_be_visible()
    console.press("Name this group")
    console.fill("Label", f"new {MARKUP}")
    console.press("Preview")
    console.press("Enrol 3 recordings")
    expect(console.page.locator("main")).to_contain_text("Nothing to review")
    assert client.labels.samples(marked_up, label=f"new {MARKUP}").total == 3


def test_what_is_not_there_is_explained(console, server):
    console.expected = ["status of 404"]
    console.open(server, "assets", MARKUP)
    expect(console.page.locator("main")).to_contain_text("There is no asset")
    console.open(server, "constructor")
    expect(console.page.locator("main")).to_contain_text("There is no such page")


def test_the_api_page_renders_offline(console, server):
    console.url = server.url
    console.page.goto(f"{server.url}/docs")
    expect(console.page.locator('[data-path="/catalogs/{name}/unknowns"]')).to_be_visible()


def test_a_key_signs_in_with_its_role_until_it_is_revoked(console, start_server, open_registry):
    page, console.expected = console.page, ["status of 401"]
    keys = open_registry().keys
    key, server = keys.create(MARKUP, "diagnose").key, start_server()
    for path in ("/diagnoses/1/view", "/catalogs/default/map", "/catalogs/default/unknowns"):
        assert server.http.get(path).status_code == 401
    assert server.http.post("/view", json={}).status_code == 401
    console.open(server, "fleet")
    for tried, outcome in ("wrong", "not known"), ("kéy…", "ASCII"), (key, "No assets yet"):
        console.fill("API key", tried)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(outcome)
    expect(page.locator("#who")).to_contain_text(f"{MARKUP} (diagnose)")
    page.get_by_role("link", name="Catalogs").click()
    page.get_by_role("button", name="Remove normal").press("Enter")
    expect(page.locator(".toast")).to_contain_text("needs a key with the role admin")
    keys.revoke(MARKUP)
    eventually(lambda: server.http.get("/whoami", headers={"X-API-Key": key}).is_error)
    page.get_by_role("link", name="Fleet").click()
    expect(page.get_by_label("API key")).to_be_focused()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0
    page.goto("about:blank")
