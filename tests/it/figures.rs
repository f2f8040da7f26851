//! The figures of a run, on simulated rows.

use galsort::math::{Silent, median};
use galsort::{Recipe, plot};

use crate::support::Folder;

const START: &str = "input.tables = ['t.csv']\nfeatures.values = ['a', 'b']\noutput.dir = 'out'\nkmeans.k = '2..3'\n";

fn names(folder: &Folder) -> Vec<String> {
    let files = std::fs::read_dir(folder.path("out/figures")).into_iter().flatten();
    let mut names: Vec<_> =
        files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn the_figures_follow_from_what_ran() {
    let folder = Folder::with_blobs();
    let drawn = |line: &str| {
        folder.run(&format!("{line} t.csv -f a -f b -f c -o out"));
        names(&folder)
            .iter()
            .filter_map(|name| name.strip_suffix(".svg"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(drawn("kmeans -k 3"), "kmeans-classes kmeans-profiles");
    assert_eq!(
        drawn("fem -k 2..3 --model DBk"),
        "fem-classes fem-flow fem-membership fem-profiles fem-sweep"
    );
    assert_eq!(drawn("som --size 6x4 --grid hex"), "som-planes som-quality");
    assert_eq!(drawn("kmeans -k 3 --no-report"), "");
}

#[test]
fn a_figure_of_the_recipe_has_the_medians_of_the_labels_and_is_repeated_exactly() {
    let folder = Folder::with_blobs();
    let figure = "figures = { usual = false, formats = ['png', 'pdf'] }\n[[figure]]\nname = 'mine'\n\
                  panel = [{ kind = 'medians', x = 'a', y = '2 * c', members.of = 'kmeans_class' }]";
    folder.write("r.toml", format!("{START}{figure}"));
    folder.run("run r.toml");
    assert_eq!(names(&folder), ["mine.csv", "mine.pdf", "mine.png"]);

    let (classes, drawn) = (
        folder.column("out/labels.csv", "kmeans_class"),
        folder.column("out/figures/mine.csv", "median"),
    );
    let first =
        folder.column("t.csv", "c").into_iter().zip(classes).filter(|(_, class)| *class == 1.0);
    let expected = 2.0 * median(&mut first.map(|(c, _)| c).collect::<Vec<_>>());
    assert!((drawn[drawn.len() / 2] / expected - 1.0).abs() < 1e-6);

    let before = folder.listing("out/figures");
    folder.run("run out/recipe.toml --threads 1");
    assert!(before == folder.listing("out/figures"));
}

#[test]
fn a_cut_classifies_every_row_and_has_the_colours_of_its_names() {
    let folder = Folder::with_blobs();
    let figure = "som.size = '5x5'\nfigures.cuts.v = { valley = { lower = [0, -1], upper = [0, 1] }, x = 'a', y = 'b' }\n\
                  figure = [{ name = 'v', panel = [{ kind = 'pies', classes = ['v'] }] }]";
    folder.write("r.toml", format!("{START}{figure}"));
    let outcome = Recipe::open(&folder.path("r.toml")).unwrap().run(&Silent).unwrap();
    let drawn = outcome.figures.last().unwrap();
    let b = folder.column("t.csv", "b");
    for (name, colour, range) in
        [("red", plot::Colour::RED, 1.0..f64::MAX), ("blue", plot::Colour::BLUE, f64::MIN..-1.0)]
    {
        let line = drawn.table.iter().find(|line| line["class"] == name).unwrap();
        assert_eq!(line["rows"], b.iter().filter(|b| range.contains(*b)).count());
        assert!(drawn.figure.panels[0].legend.contains(&plot::Key::patch(name, colour)));
    }
}

#[test]
fn a_figure_that_cannot_be_drawn_is_refused() {
    let folder = Folder::with_blobs();
    for (name, panel, words) in [
        ("../f", "kind = 'flow', method = 'kmeans'", "a name of letters"),
        ("f", "kind = 'hits'", "add a [som] section"),
        ("f", "kind = 'sweep', measures = ['bic']", "need a [fem] section"),
        ("f", "kind = 'scatter', x = 'a', y = ['b'], classes = 'kmeans k=9'", "no classes called"),
        ("f", "kind = 'scatter', x = 'a', y = ['b'], cuts = ['v']", "no [figures.cuts.v]"),
        ("f", "kind = 'scatter', x = 'a', y = ['c'], scaled = true", "only features"),
        ("f", "kind = 'scatter', x = 'a', y = ['nonesuch']", "nonesuch"),
        ("f", "kind = 'flow', method = 'kmeans', colour = 'a'", "unknown field"),
    ] {
        folder.write(
            "r.toml",
            format!("{START}figure = [{{ name = '{name}', panel = [{{ {panel} }}] }}]"),
        );
        folder.refuses("run r.toml", 1, words);
    }
}

#[test]
fn a_columns_name_stays_text() {
    let folder = Folder::with_blobs();
    folder.write("odd.csv", folder.text("t.csv").replacen(",a", ",<script>_{x}", 1));
    folder.run("kmeans odd.csv -f '`<script>_{x}`' -f b -k 3 -o out");
    let svg = folder.text("out/figures/kmeans-classes.svg");
    assert!(svg.contains("&lt;script&gt;_{x}") && !svg.contains("<script"));
}

#[test]
fn the_manuals_example_runs() {
    let folder = Folder::new();
    let page = include_str!("../../docs/figures.md");
    folder.write("r.toml", page.split("```").find_map(|block| block.strip_prefix("toml")).unwrap());
    folder.run("run r.toml");
    assert!(folder.bytes("galsort-out/figures/valley.pdf").starts_with(b"%PDF"));
}

#[test]
fn a_class_that_runs_through_the_flow_keeps_its_colour() {
    // The blob at 100 is class 2 of 3 and of 4, which the two palettes colour differently.
    let folder = Folder::new();
    let rows = (0..120).map(|i| format!("{}\n", [200, 100, 10, 0][i % 4] + i % 3));
    folder.write("t.csv", "a\n".to_owned() + &rows.collect::<String>());
    folder.write(
        "r.toml",
        START.replace("'a', 'b'", "'a'").replace("2..3", "3..4") + "kmeans.select = 4",
    );
    let outcome = Recipe::open(&folder.path("r.toml")).unwrap().run(&Silent).unwrap();
    let flow = outcome.figures.iter().find(|figure| figure.name == "kmeans-flow").unwrap();
    let bars: Vec<_> = (flow.figure.panels[0].layers.iter())
        .filter_map(|layer| match layer {
            plot::Layer::Polygon { colour, opacity: 1.0, .. } => Some(*colour),
            _ => None,
        })
        .collect();
    let own = plot::class_colour(1, 4);
    assert_ne!(own, plot::class_colour(1, 3));
    assert_eq!((bars.len(), bars[2], bars[5]), (1 + 3 + 4, own, own));
}
