//! Checks the layering that `docs/architecture.md` describes.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// A crate may depend only on those of earlier layers.
const LAYERS: &[&[&str]] = &[
    &["galsort-math"],
    &["galsort-kmeans", "galsort-som", "galsort-astro", "galsort-testkit"],
    &["galsort-fem", "galsort-io"],
    &["galsort-select", "galsort-plot"],
    &["galsort"],
    &["galsort-cli", "xtask"],
    &["galsort-py", "galsort-tests"],
];

/// The crates that must stay light, and the starts of the names that they may not pull in.
const LIGHT: &[&str] = &[
    "galsort-math",
    "galsort-kmeans",
    "galsort-som",
    "galsort-fem",
    "galsort-astro",
    "galsort-select",
];
const HEAVY: &[&str] =
    &["arrow", "parquet", "clap", "resvg", "krilla", "galsort-io", "galsort-plot"];

#[derive(Deserialize)]
struct Package {
    name: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    kind: Option<String>,
}

pub(crate) fn check() -> Result<()> {
    #[derive(Deserialize)]
    struct Workspace {
        packages: Vec<Package>,
    }
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version", "1"];
    let metadata =
        Command::new(env!("CARGO")).args(arguments).current_dir(crate::places::root()).output()?;
    serde_json::from_slice::<Workspace>(&metadata.stdout)?
        .packages
        .iter()
        .try_for_each(check_package)
}

fn check_package(Package { name, dependencies }: &Package) -> Result<()> {
    let layer = |name: &str| LAYERS.iter().position(|layer| layer.contains(&name));
    let own = layer(name).with_context(|| format!("{name} is in no layer"))?;
    for used in
        dependencies.iter().filter(|used| used.kind.is_none()).map(|used| used.name.as_str())
    {
        let too_heavy =
            LIGHT.contains(&name.as_str()) && HEAVY.iter().any(|heavy| used.starts_with(heavy));
        ensure!(
            layer(used).is_none_or(|theirs| theirs < own) && !too_heavy,
            "{name} may not depend on {used}"
        );
    }
    Ok(())
}

#[test]
fn the_workspace_is_layered_and_a_breach_is_caught() {
    check().unwrap();
    for used in ["galsort-kmeans", "arrow-array"] {
        let dependencies = vec![Dependency { name: used.into(), kind: None }];
        assert!(check_package(&Package { name: "galsort-som".into(), dependencies }).is_err());
    }
}
