//! What version 1 stored must open in every later version. Never regenerate these files.

use std::path::Path;

use crate::support::Folder;

const METHODS: [(&str, &str); 3] =
    [("kmeans", "kmeans_class"), ("som", "som_cell"), ("fem", "fem_class")];

fn fixture(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/v1").join(name).display().to_string()
}

#[test]
fn version_1_models_and_recipes_give_their_labels() {
    let folder = Folder::new();
    for (method, column) in METHODS {
        let expected = folder.column(&fixture(&format!("{method}.csv")), column);
        folder.run(&format!(
            "assign '{}' '{}' -o assigned.csv",
            fixture(&format!("{method}.model")),
            fixture("sdss.csv")
        ));
        assert_eq!(folder.column("assigned.csv", column), expected, "{method}");
        folder.run(&format!("run '{}' -o again", fixture(&format!("{method}.toml"))));
        assert_eq!(folder.column("again/labels.csv", column), expected, "{method}");
    }
}
