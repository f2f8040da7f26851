import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import galsort

CASES = [
    (galsort.KMeans(5, n_init=4, random_state=3), "kmeans -k 5 --starts 4", "kmeans_class", 1),
    (
        galsort.SOM((7, 4), grid="hex", epochs=4, init="random", random_state=3),
        "som --size 7x4 --grid hex --epochs 4 --start random",
        "som_cell",
        0,
    ),
    (galsort.FisherEM(4, model="AkjB", n_init=2, random_state=3), "fem -k 4 --model AkjB --starts 2", "fem_class", 1),
]


@pytest.mark.parametrize("copies", [1, 50])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[2])
def test_python_and_the_command_line_agree(command, blobs, case, copies):
    estimator, options, column, first = case
    table = pd.DataFrame(np.concatenate([blobs + 0.01 * i for i in range(copies)]), columns=["a", "b", "c", "odd name"])
    table.to_parquet("t.parquet")
    features = ["-f", "a", "-f", "b", "-f", "c", "-f", "`odd name`"]
    command(*options.split(), "t.parquet", *features, "--scale", "none", "--seed", 3, "--no-report")
    expected = pd.read_parquet("galsort-out/labels.parquet")[column] - first
    np.testing.assert_array_equal(estimator.fit_predict(table), expected)
    estimator.save("python.model")
    command("assign", "python.model", "t.parquet", "-o", "again.parquet")
    np.testing.assert_array_equal(pd.read_parquet("again.parquet")[column] - first, expected)


def test_a_loaded_model_brings_its_expressions_sentinels_and_scaling(command, blobs, caplog):
    table = pd.DataFrame(blobs * [1, 2, 3, 4], columns=list("abcd"))
    table.loc[5, "a"] = -99
    table.to_parquet("t.parquet")
    recipe = {"input": {"tables": [Path("t.parquet")]}, "features": {"values": ["a - b", "c", "d"], "gaps": True}}
    run = galsort.run(recipe | {"kmeans": {"k": 4}, "fem": {"k": 3}, "output": {"report": False}}, "out")
    assert "-99 is a sentinel" in caplog.text and run.summary["rows"]["used"] == len(table)
    assert "selected" in run._repr_html_()
    labels = pd.read_parquet(run.labels)
    for method in ["kmeans", "fem"]:
        model, expected = galsort.load(f"out/{method}.model"), labels[f"{method}_class"] - 1
        np.testing.assert_array_equal(model.predict(table.rename(columns=str.upper)), expected)
        np.testing.assert_array_equal(
            run.models[method].predict(np.c_[table.a - table.b, table.c, table.d][6:]), expected[6:]
        )
    assert galsort.run("out/recipe.toml").summary["kmeans"] == run.summary["kmeans"]
    assert galsort.assign("out/fem.model", "t.parquet", "some.csv", where="c > 0")["used"] == (table.c > 0).sum()


def test_a_run_shows_its_report_and_figures_in_a_notebook(command):
    recipe = {"input": {"tables": ["galsort:sdss"]}, "features": {"values": ["redshift", "logmstar"]}}
    run = galsort.run(recipe | {"kmeans": {"k": 2, "starts": 2}})
    assert run._repr_html_().startswith("<iframe") and "<svg" in run.figures["kmeans-classes"]._repr_svg_()


def test_errors_are_ordinary_exceptions(command):
    with pytest.raises(FileNotFoundError):
        galsort.load("absent.model")
    with pytest.raises(ValueError, match="unknown field `kmean`"):
        galsort.run({"kmean": {}})
    with pytest.raises(ValueError, match="no model `DBx`"):
        galsort.FisherEM(model="DBx").fit(np.eye(5))


@pytest.mark.parametrize("example", sorted(Path(__file__).parents[1].glob("examples/*.py")), ids=lambda path: path.stem)
def test_the_examples_run(command, example, capsys):
    runpy.run_path(str(example), run_name="__main__")
    assert "classes" in capsys.readouterr().out
