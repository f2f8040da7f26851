"""Every control of the report, checked against the run's own labels. All tables but the demo's are simulated."""

import html
import json

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

ODD_NAME = "<script>"
ODD_ID = "</script><img src=x onerror=alert(1)><!--RUN-->"


def labels_of(report):
    return pd.read_csv(report.with_name("labels.csv"), dtype={"id": str}).query("status == 'ok'")


def copied(page, button):
    page.evaluate("navigator.clipboard.writeText('')")
    page.click(button)
    page.wait_for_function("navigator.clipboard.readText().then((text) => text.length > 0)")
    return page.evaluate("navigator.clipboard.readText()")


def picked_ids(page):
    return copied(page, "#copy-ids").split("\n")


def pixels(page, canvas):
    return page.eval_on_selector(canvas, "(canvas) => canvas.toDataURL()")


def simulate(folder, rows=600):
    """Three blobs, each with a spectrum of its own."""
    blob, noise = np.arange(rows) % 3, np.random.default_rng(1).normal(size=(3, rows))
    ids = [ODD_ID, *(f"{row:05}" for row in range(1, rows))]
    table = {"id": ids, ODD_NAME: 9 * blob + noise[0], "b": 9 * (blob == 1) + noise[1], "c": noise[2]}
    table |= {"<b>kind": [["<i>", "&amp;", "x"][each] for each in blob], "path": [f"s{each}.csv" for each in blob]}
    pd.DataFrame(table).to_csv(folder / "t.csv", index=False)
    wavelength = np.arange(3400.0, 5400.0, 2.0)
    for each in range(3):
        spectrum = {"wavelength": wavelength, "flux": 1 + each * (wavelength > 4000) / 2}
        pd.DataFrame(spectrum).to_csv(folder / f"s{each}.csv", index=False)


def run_recipe(galsort, folder, sections):
    start = f"input = {{ tables = ['t.csv'], id = 'id' }}\nfeatures.values = ['`{ODD_NAME}`', 'b']\n"
    (folder / "r.toml").write_text(start + sections)
    return galsort(folder, "run", "r.toml")


@pytest.fixture(scope="module")
def demo(galsort, tmp_path_factory):
    return galsort(tmp_path_factory.mktemp("demo"), "demo")


@pytest.fixture(scope="module")
def odd(galsort, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    simulate(folder)
    sections = """
        kmeans = { k = '2..4', select = 3, groups = { red = 1, blue = '2..3' } }
        som = { size = '7x5', grid = 'rect' }
        evidence = { describe = ['c'], compare = ['`<b>kind`'] }
        stack = { spectrum = 'path', redshift = '0', method.bootstrap = 0 }
    """
    return run_recipe(galsort, folder, sections)


def test_the_answer_is_that_of_the_summary(show, demo):
    page, summary = show(demo), json.loads(demo.with_name("summary.json").read_text())
    rows, selected = summary["rows"], summary["selected"]
    expect(page.locator("h1")).to_contain_text(f"{selected['fem']['k']} classes among {rows['used']:,} rows")
    best = max(selected["fem"]["importance"], key=lambda feature: feature["explained"])
    for words in [f"{rows['read'] - rows['used']} rows: fails the condition", f"({best['explained']:.0%})"]:
        expect(page.locator("#answer")).to_contain_text(words)
    for finding in selected["fem"]["findings"] + selected["kmeans"]["findings"]:
        expect(page.locator("#evidence")).to_contain_text(finding)
    drawn = [path for path in demo.parent.glob("figures/*.svg") if not path.stem.endswith("-flow")]
    assert page.locator("figure .scroll > svg").count() == len(drawn) > 5


def test_stepping_through_k_follows_a_class_by_its_colour(show, demo):
    page = show(demo)
    page.select_option("#classification", label="k-means")
    page.locator("#level").fill("0")
    expect(page.locator("#fewer")).to_be_disabled()
    page.click("#classes tbody tr:first-child .chip")
    colour, before = page.get_attribute("#classes .picked .chip", "style"), set(picked_ids(page))
    page.click("#more")
    expect(page.locator("#classes tbody tr")).to_have_count(3)
    assert page.get_attribute("#classes .picked .chip", "style") == colour
    after = set(picked_ids(page))
    assert after != before and len(after & before) > 0.75 * len(after)
    page.click("#fewer")
    assert set(picked_ids(page)) == before
    page.locator("#flow .class").nth(2 + 3 + 1).click()
    expect(page.locator("#members-title")).to_contain_text("Class 2 of 4")


def test_a_class_lists_its_members(show, demo):
    page, labels = show(demo), labels_of(demo)
    largest = labels.fem_class.mode()[0]
    page.locator("#shares button").nth(largest - 1).click()
    assert picked_ids(page) == list(labels.id[labels.fem_class == largest])
    expect(page.locator("#members tbody tr")).to_have_count(50)
    page.click("#more-members")
    expect(page.locator("#members tbody tr")).to_have_count(200)
    page.select_option("#classification", label="k-means")
    page.locator("#map-key button").nth(1).click()
    assert picked_ids(page) == list(labels.id[labels.kmeans_class == 2])
    page.click("#clear")
    assert picked_ids(page) == list(labels.id)


@pytest.mark.parametrize("run", ["demo", "odd"], ids=["hexagons", "squares"])
def test_a_cell_lists_its_members(show, request, run):
    report = request.getfixturevalue(run)
    page, labels = show(report), labels_of(report)
    som = json.loads(report.with_name("summary.json").read_text())["som"]
    shift, rise, tall = (0.5, 3**0.5 / 2, 2 / 3**0.5) if run == "demo" else (0, 1, 1)
    box = page.locator("#map").bounding_box()
    pitch = box["height"] / ((som["height"] - 1) * rise + tall)
    left = (box["width"] - (som["width"] + shift) * pitch) / 2
    for row in labels.iloc[:6].itertuples():
        x = left + (row.som_x + 0.5 + shift * (row.som_y % 2)) * pitch
        page.click("#map", position={"x": x, "y": box["height"] - (row.som_y * rise + tall / 2) * pitch})
        assert picked_ids(page) == list(labels.id[labels.som_cell == row.som_cell])
    page.press("#map", "ArrowRight")
    expect(page.locator("#members-title")).to_contain_text(
        f"(x {(row.som_x + 1) % som['width']:.0f}, y {row.som_y:.0f})"
    )


@pytest.mark.parametrize(("menu", "canvas"), [("#paint", "#map"), ("#plane-x", "#plane"), ("#plane-y", "#plane")])
def test_every_choice_draws_something_else(show, demo, menu, canvas):
    page, pictures = show(demo), set()
    choices = page.locator(f"{menu} option").count()
    for index in range(choices):
        page.select_option(menu, index=index)
        pictures.add(pixels(page, canvas))
    assert len(pictures) == choices > 4


def test_a_cells_colour_is_the_median_of_its_rows(show, odd):
    page, labels = show(odd), labels_of(odd)
    page.select_option("#paint", label="c")
    values = pd.read_csv(odd.parent.parent / "t.csv").c
    page.click("#map", position={"x": 2, "y": 2})
    while "median" not in page.inner_text("#members-note"):
        page.press("#map", "ArrowRight")
    cell = int(page.inner_text("#members-title").split()[1])
    said = float(page.inner_text("#members-note").split()[-1].rstrip(".").replace("\N{MINUS SIGN}", "-"))
    assert said == pytest.approx(values[labels.som_cell == cell].median(), abs=0.02)


def test_names_and_ids_stay_text(show, odd):
    page = show(odd)
    for place in ["#answer", "#classes", "#paint", "#members", "#methods-text", "figure >> nth=0"]:
        expect(page.locator(place)).to_contain_text(ODD_NAME)
    assert page.locator("#members td").first.inner_text() == ODD_ID
    assert picked_ids(page)[:2] == [ODD_ID, "00001"]
    page.select_option("#classification", index=2)
    assert set(page.locator("#classes .chip").all_inner_texts()) == {"<i>", "&amp;", "x"}
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_classes_and_cells_show_their_stack(show, odd):
    page, stacks = show(odd), json.loads(odd.with_name("summary.json").read_text())["stacks"]
    pictures = {pixels(page, "#stack")}
    for index, stack in enumerate(stacks):
        page.locator("#classes tbody .chip").nth(index).click()
        expect(page.locator("#stack-note")).to_contain_text(f"{index + 1} (200 spectra, D4000n {stack['d4000n']:.2f})")
        pictures.add(pixels(page, "#stack"))
    assert len(pictures) == 4
    page.click("#more")
    expect(page.locator("#stack")).to_be_hidden()
    page.click("#map", position={"x": 2, "y": 2})
    while page.locator("#members").is_hidden():
        page.press("#map", "ArrowRight")
    expect(page.locator("#stack-note")).to_contain_text("the cell's commonest class")


def test_links_and_copying_work_in_a_notebooks_sandbox(show, odd, tmp_path):
    notebook, report = tmp_path / "notebook.html", html.escape(odd.read_text())
    notebook.write_text(
        f'<meta charset="utf-8"><iframe sandbox="allow-scripts" height="600" srcdoc="{report}"></iframe>'
    )
    page = show(notebook)
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="Methods").click()
    expect(frame.locator("#methods")).to_be_in_viewport()
    frame.locator("#copy-methods").click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("We analysed 600 objects")


def test_values_beyond_single_precision_are_shown(show, galsort, tmp_path):
    rows = [f"{1 + row % 2}.25e42,{2460000 + row / 100},1" for row in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["luminosity,date,constant", *rows]))
    page = show(
        galsort(tmp_path, "kmeans", "t.csv", "-f", "luminosity", "-f", "constant", "--describe", "date", "-k", "2")
    )
    expect(page.locator("#answer")).to_contain_text("from 1.25e+42 in class 2 to 2.25e+42 in class 1")
    expect(page.locator("#members tbody tr").nth(1)).to_contain_text("2460000.010")


STEPS = {"kmeans": "kmeans.k = '2..4'", "som": "som.size = '6x6'", "fem": "fem.k = 3"}
CITATIONS = {"kmeans": "Lloyd", "som": "Kohonen", "fem": "Bouveyron"}


@pytest.mark.parametrize("models", ["kmeans", "som", "fem", "kmeans som", "kmeans fem", "som fem"])
def test_any_models_will_do_and_only_they_are_cited(show, galsort, tmp_path, models):
    simulate(tmp_path)
    page = show(run_recipe(galsort, tmp_path, "\n".join(STEPS[model] for model in models.split())))
    expect(page.locator("h1")).to_contain_text("A map of 600 rows" if models == "som" else "3 classes among 600 rows")
    assert page.locator("#map").is_visible() == ("som" in models)
    assert len(picked_ids(page)) == 600
    paragraph, references = copied(page, "#copy-methods").split("\n\n")
    for model, author in CITATIONS.items():
        assert (author in paragraph) == (author in references) == (model in models)
    assert all(reference.split(",")[0] in paragraph for reference in references.splitlines())


@pytest.fixture(scope="module")
def large(galsort, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    simulate(folder, 1_000_000)
    sections = "kmeans = { k = '2..4', starts = 2 }\nsom = { size = '300x300', epochs = 1 }\nevidence.bootstrap = 0"
    return run_recipe(galsort, folder, sections)


def test_a_million_rows_on_a_large_map_stay_small_and_say_what_is_sampled(show, large):
    assert large.stat().st_size < 10_000_000
    page = show(large)
    expect(page.locator("#sampling")).to_contain_text("all 1,000,000 rows")
    expect(page.locator("#sampling")).to_contain_text("sample of 131,072")
    page.click("#classes tbody tr:first-child .chip")
    expect(page.locator("#members-note")).to_contain_text("lists a sample")
    ids, labels = picked_ids(page), labels_of(large)
    assert len(ids) > 5_000 and set(ids) <= set(labels.id[labels.kmeans_class == 1])
