use std::fs;
use std::io::BufRead;
use std::path::Path;
use std::process::{Command, Stdio};

use galsort_io::{AtomicFile, OutputDir, Result};

use crate::support::*;

const NO_INPUTS: &[&Path] = &[];

fn run(dir: &Path, inputs: &[&Path], outputs: &[(&str, &str)]) -> Result<()> {
    let mut output = OutputDir::begin(dir, inputs)?;
    outputs.iter().try_for_each(|(name, contents)| output.write(name, contents))?;
    output.commit()
}

/// `name=contents` of all files but the manifest.
fn listing(dir: &Path) -> String {
    let shown = files(dir).into_iter().filter(|path| !path.ends_with(".galsort-files.json"));
    let entry = |path: std::path::PathBuf| {
        format!(
            "{}={}",
            path.strip_prefix(dir).unwrap().display(),
            fs::read_to_string(&path).unwrap()
        )
    };
    shown.map(entry).collect::<Vec<_>>().join(" ").replace('\\', "/")
}

#[test]
fn a_run_replaces_and_removes_only_its_own_files() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    fs::write(dir.join("notes"), "mine").unwrap();
    run(dir, &[], &[("labels", "1"), ("models/k2", "1"), ("edited", "1")]).unwrap();
    fs::write(dir.join("edited"), "2").unwrap();
    run(dir, &[], &[("labels", "2")]).unwrap();
    assert!(!dir.join("models").exists());
    for name in ["notes", "edited"] {
        assert_refused(
            run(dir, &[], &[("labels", "3"), (name, "3")]),
            "is not as galsort wrote it",
        );
    }
    assert_refused(run(dir, &[], &[("../escape", "3")]), "outside the output folder");
    assert_eq!(listing(dir), "edited=2 labels=2 notes=mine");
}

#[test]
fn an_input_is_never_replaced_or_removed() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    run(dir, &[], &[("labels.fits", "1"), ("recipe", "1"), ("sub/x", "1")]).unwrap();
    let (labels, recipe) = (dir.join("sub/../labels.fits[1]"), dir.join("recipe"));
    assert_refused(run(dir, &[&labels], &[("labels.fits", "2")]), "is an input");
    assert_refused(AtomicFile::new(&dir.join("labels.fits"), &[&labels]), "is an input");
    run(dir, &[&labels, &recipe], &[("recipe", "1")]).unwrap();
    assert_eq!(listing(dir), "labels.fits=1 recipe=1");
    run(dir, &[], &[("recipe", "2")]).unwrap();
    assert_eq!(listing(dir), "recipe=2");
}

#[test]
fn a_failed_run_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path().join("a/b");
    let mut output = OutputDir::begin(&dir, NO_INPUTS).unwrap();
    output.write("labels", "half").unwrap();
    fs::write(output.scratch().join("spill"), "x").unwrap();
    assert_refused(OutputDir::begin(&dir, NO_INPUTS), "another run");
    assert!(!dir.join("labels").exists());
    drop(output);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);

    let target = folder.path().join("out");
    for (contents, finish) in [("whole", true), ("half", false)] {
        let file = AtomicFile::new(&target, NO_INPUTS).unwrap();
        fs::write(file.path(), contents).unwrap();
        if finish {
            file.commit().unwrap();
        }
    }
    assert_eq!(listing(folder.path()), "out=whole");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_in_every_format() {
    for format in crate::writing::FORMATS {
        assert_refused(
            galsort_io::write_table(Path::new("/dev/full"), format, &crate::writing::sample()),
            "No space left",
        );
    }
}

/// The test runs itself as a child that commits without end, and kills it.
#[test]
fn a_killed_run_leaves_whole_files_and_a_usable_folder() {
    const CHILD: &str = "GALSORT_TEST_KILLED_DIR";
    const NAMES: [&str; 3] = ["labels", "summary", "models/k2"];
    const LENGTH: usize = 200_000;
    if let Some(dir) = std::env::var_os(CHILD) {
        for digit in "0123456789".chars().cycle().take(10_000) {
            let contents = digit.to_string().repeat(LENGTH);
            run(Path::new(&dir), &[], &NAMES.map(|name| (name, contents.as_str()))).unwrap();
            println!("committed");
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    for round in 0..30 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["a_killed_run_leaves_whole_files", "--nocapture"]).env(CHILD, folder.path());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = std::io::BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(
            lines.any(|line| line.unwrap().contains("committed")),
            "the run after a killed one failed"
        );
        std::thread::sleep(std::time::Duration::from_micros(370 * round));
        child.kill().unwrap();
        child.wait().unwrap();
        for bytes in NAMES.map(|name| fs::read(folder.path().join(name)).unwrap()) {
            assert!(bytes.len() == LENGTH && bytes.iter().all(|&byte| byte == bytes[0]));
        }
    }
    run(folder.path(), &[], &[("labels", "last")]).unwrap();
    assert_eq!(listing(folder.path()), "labels=last");
}
