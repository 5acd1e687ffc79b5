"""The HTML report in headless Chromium. With SCREENSHOTS set to a folder, it leaves pictures there."""

import json
import os
import shutil
import time

import pytest
from nights import Nights
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    # Chromium's sandbox refuses root. The page is a file, and no name resolves.
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1400,1500",
                 "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as driver:
        yield driver


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    nights = Nights(tmp_path_factory.mktemp("nights"))
    nights.copy_case("miscompiles/temporal-xor-sunk")
    rest = 'baseline = "llc-13"\ntargets = ["gfx900", "gfx906"]\n[[known]]\ncase = "listed"\nreason = "filed"'
    nights.add_case("listed", expected=2)
    nights.add_case("plain")
    for build, expected, top in (("llc-13", 1, 0), ("llc-13", 2, 0), ("llc-15", 1, 120)):
        nights.add_case("turning", expected=expected)
        nights.configure(build, rest, f"search_seconds = {top}")
        nights.run()
    return nights


def texts(browser, selector):
    return browser.execute_script("return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)",
                                  selector)


def press(browser, *keys):
    webdriver.ActionChains(browser).send_keys(*keys).perform()


def finish(browser, name):
    assert browser.get_log("browser") == []
    if "SCREENSHOTS" in os.environ:
        browser.save_screenshot(f"{os.environ['SCREENSHOTS']}/{name}.png")


def open_results(browser, nights, results):
    (nights.folder / "in.json").write_text(json.dumps({"format": 1, "results": results}))
    nights.lanediff("merge", "in.json", "--html", "merged.html")
    start = time.monotonic()
    browser.get((nights.folder / "merged.html").as_uri())
    return time.monotonic() - start


def test_a_night_leads_with_what_is_new(browser, nights):
    browser.get((nights.state / "report.html").as_uri())
    assert texts(browser, "#sections h2") == [
        f"{title} (1, in 2 results)" for title in ("New since the last night", "Mended", "Known failures")]
    assert texts(browser, "#matrix thead th") == ["case", "gfx900", "gfx906"]
    assert "✗ regressed (new)" in texts(browser, "#matrix button")
    assert len(texts(browser, "#trend tbody tr")) == 3
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    finish(browser, "night")


def test_a_failure_is_reached_and_read_by_keyboard(browser, nights):
    browser.get((nights.state / "report.html").as_uri())
    press(browser, "/", "xor", Keys.TAB * 5, Keys.ARROW_RIGHT, Keys.ENTER)
    assert texts(browser, "#range") == ["Rows 1 to 1 of 1"] and "gfx906" in texts(browser, "dialog dd")
    (result,) = [one for one in nights.results() if one["verdict"] == "regressed" and one["target"] == "gfx906"]
    (finding,) = result["findings"]
    assert len(texts(browser, ".lanes td")) == 64
    assert texts(browser, ".lanes .hit") == [f"✗{lane}" for lane in finding["lanes"]]
    assert texts(browser, ".values th") == ["element", "expected", "found"]
    assert len(texts(browser, ".trace .mask")) == len(finding["trace"])
    assert texts(browser, ".disassembly th") == ["BEFORE: llc-13", "AFTER: llc-15"]
    assert set(texts(browser, ".guilty:nth-child(6)")) == {step["instruction"] for step in finding["trace"]}
    assert texts(browser, ".command") == [result["command"]]
    finish(browser, "failure")
    browser.execute_script("document.querySelector('dialog').scrollTop = 1e6")
    finish(browser, "code")
    press(browser, Keys.ESCAPE)
    assert "gfx906" in browser.switch_to.active_element.get_attribute("aria-label")


def test_the_front_page_has_the_time_the_names_and_each_failure_once(browser, nights):
    before = time.strftime("%Y-%m-%d at %H:%M:%S", time.gmtime())
    nights.lanediff("check", "llc-15", nights.folder / "cases", "--target", "gfx900,gfx906", "--html", "front.html")
    browser.get((nights.folder / "front.html").as_uri())
    assert texts(browser, "time")[0] >= f"Ran on {before} UTC"
    assert texts(browser, "#sections li strong") == ["listed  ·  k", "temporal-xor-sunk  ·  temporal"]
    assert texts(browser, "#sections li:last-child button") == ["✗ wrong gfx900", "✗ wrong gfx906"]
    (page,) = texts(browser, "main")
    assert "`" not in page and "case.toml" not in page and "out" in texts(browser, "#sections code")
    finish(browser, "front")


def test_a_failure_is_stepped_through_by_keyboard(browser, nights):
    browser.get((nights.state / "report.html").as_uri())
    press(browser, "/", "xor", Keys.TAB * 5, Keys.ENTER, "s")

    def shown():
        return texts(browser, ".steps [aria-selected] td")[4], texts(browser, "#step-status")[0]

    assert shown()[0].startswith("global_store_dwordx4") and "v6 = 8b529b75" in shown()[1]
    press(browser, "p")
    assert shown() == ("v_xor_b32_e32 v6, s3, v2",
                       "Step 587, lane 0 on, in hex;  reads s3 = 3f, v2 = 8b529b4a;  writes v6 = 8b529b75")
    whole = json.loads(nights.lanediff("trace", "llc-15", "cases/temporal-xor-sunk", "--from", "587", "--to", "587",
                                       "--json", "-").stdout)
    assert texts(browser, ".registers tr:has(.written) td") == [
        f"{word:x}" for word in whole["steps"][0]["writes"][0]["values"]]
    finish(browser, "step-xor")
    press(browser, "p")
    assert "s3 changes while lane 0 is off" in shown()[1] and "s3 = 3e → 3f" in texts(browser, ".scalars .changed")
    assert len(texts(browser, ".registers thead .off")) == 63
    finish(browser, "step-scalar")
    press(browser, Keys.ARROW_DOWN * 2, Keys.ARROW_RIGHT * 8, "f")
    assert shown()[1].startswith("Step 579, lane 8 on, in signed;  reads s3 = 63")
    assert len(texts(browser, ".registers td.changed")) == 1
    finish(browser, "step-lane")
    press(browser, Keys.HOME, Keys.ARROW_UP)
    assert shown()[1].startswith("Step 391,")
    press(browser, Keys.END)
    assert shown()[0] == "s_endpgm"
    finish(browser, "step-end")


def test_a_wave_of_32_lanes(browser, nights):
    nights.copy_case("xnor/mix")
    done = nights.lanediff("compare", "gcn", "gcn:xnor=faulty", "cases/mix", "--target", "gfx1100", "--json", "-")
    shutil.rmtree(nights.folder / "cases/mix")
    open_results(browser, nights, json.loads(done.stdout)["results"])
    browser.find_element("css selector", "#matrix button").click()
    assert len(texts(browser, ".lanes td")) == 32 * len(texts(browser, ".lanes")) > 0
    masks, lanes, lanes_on = (len(texts(browser, part)) for part in (".mask", ".mask rect", ".mask rect.on"))
    assert lanes == lanes_on == 32 * masks
    assert "ffffffff" in texts(browser, ".trace td") and len(texts(browser, ".registers thead th")) == 33
    finish(browser, "wave32")


def test_names_and_messages_stay_text(browser, nights):
    awkward = "</script><!--<img src=x><b>bold</b>"
    result = next(one for one in nights.results() if one["verdict"] == "regressed")
    result["wave_trace"]["steps"][-1].update(instruction=awkward, source=awkward)
    result.update(case=awkward, name=awkward, kernel=awkward, target=awkward, reason=awkward, command=awkward)
    result["findings"][0]["message"] = awkward
    open_results(browser, nights, [result])
    browser.find_element("css selector", "#matrix button").click()
    assert texts(browser, "img, b") == [] and texts(browser, "dialog pre") == [awkward] * 3
    finish(browser, "text")


def test_twenty_thousand_results(browser, nights):
    passing, failing = (next(one for one in nights.results() if one["verdict"] == verdict)
                        for verdict in ("pass", "regressed"))
    targets = ["gfx900", "gfx908", "gfx90a", "gfx942"]
    seconds = open_results(browser, nights, [
        {**(failing if index % 19 == 0 else passing), "case": f"suite/case{index // 4}.toml",
         "name": f"case{index // 4}", "target": targets[index % 4], "kernel": "k",
         "wave_trace": failing["wave_trace"] if index % 190 == 0 else None}
        for index in range(20_000)])
    assert texts(browser, "#range") == ["Rows 1 to 100 of 5000"]
    finish(browser, "large")
    milliseconds = browser.execute_script("""
        const [start, search] = [performance.now(), document.getElementById('search')];
        search.value = 'case49';
        search.dispatchEvent(new Event('input'));
        return document.body.offsetHeight && performance.now() - start""")
    assert texts(browser, "#range") == ["Rows 1 to 100 of 111"]
    size = (nights.folder / "merged.html").stat().st_size >> 20
    print(f"\n20,000 results: {size} MiB, opened in {seconds:.1f} s, filtered in {milliseconds:.0f} ms")
