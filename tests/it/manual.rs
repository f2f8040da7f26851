//! What the manual tells users to type works.

use crate::support::Folder;

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks: Vec<&str> = page
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language))
        .collect();
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn the_tutorials_commands_run_and_leave_the_files_that_it_names() {
    let folder = Folder::new();
    for block in blocks(include_str!("../../docs/tutorial.md"), "sh") {
        folder.run(&block.trim().strip_prefix("galsort").unwrap().replace('"', "'"));
    }
    assert!(folder.path("colours/report.html").exists() && folder.path("colours/figures").is_dir());
    assert!(folder.bytes("again/labels.csv") == folder.bytes("colours/labels.csv"));
    assert_eq!(folder.column("all-labels.fits", "kmeans_class").len(), 10_000);
}

#[test]
fn the_example_recipe_runs() {
    let folder = Folder::new();
    folder.write("r.toml", blocks(include_str!("../../docs/recipes.md"), "toml")[0]);
    folder.run("run r.toml --no-report");
    assert!(folder.path("results/som.model").exists());
}

#[test]
fn completions_and_the_manual_page_name_the_commands() {
    let folder = Folder::new();
    assert!(
        folder.run("completions bash").0.contains("--holdout")
            && folder.run("man").0.contains("restframe")
    );
}
