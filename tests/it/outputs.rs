//! Nothing is lost: not to a second run, a signal or a mistake.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use galsort_testkit::gaussian;

use crate::support::{Folder, csv};

#[test]
fn inputs_and_other_peoples_files_are_never_replaced() {
    let folder = Folder::with_blobs();
    folder.write("out/labels.csv", folder.bytes("t.csv"));
    folder.refuses("kmeans t.csv -f a -k 2 -o out", 1, "labels.csv");
    folder.refuses("kmeans out/labels.csv -f a -k 2 -o out", 1, "is an input");
    folder.write("run/notes.txt", "mine");
    folder.run("kmeans t.csv -f a -k 2..3 -o run --no-report");
    folder.refuses("assign run/kmeans.model t.csv -o t.csv", 1, "is an input");
    folder.refuses("kmeans t.csv -f nothing -o run", 1, "nothing");
    folder.run("som t.csv -f a --size 3x3 -o run --no-report");
    assert!(folder.text("run/notes.txt") == "mine" && !folder.path("run/kmeans.model").exists());
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_fit_and_leaves_nothing() {
    let folder = Folder::with_blobs();
    let child = folder
        .command("som t.csv -f a -f b --epochs 100000000 -o out")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    while !folder.path("out").exists() {
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(130) && !folder.path("out").exists(), "{output:?}");
}

#[test]
fn a_run_killed_at_any_moment_leaves_only_whole_files() {
    let folder = Folder::new();
    folder.write("t.csv", csv(&gaussian(8000, 2, 1)));
    let line = |seed: u32, dir: &str| {
        format!(
            "som t.csv -f a -f b --size 5x5 --epochs 1 --start random --seed {seed} -o {dir} --no-report"
        )
    };
    folder.run(&line(0, "0"));
    let began = Instant::now();
    folder.run(&line(1, "1"));
    let (whole_run, whole) = (began.elapsed(), [folder.listing("0"), folder.listing("1")].concat());
    folder.run(&line(0, "out"));
    let mut killed = 0;
    for attempt in 1..=40 {
        let mut child =
            folder.command(&line(attempt % 2, "out")).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run.mul_f64(1.2 * (f64::from(attempt) * 0.618_034).fract()));
        child.kill().unwrap();
        killed += u32::from(!child.wait().unwrap().success());
        let visible: Vec<_> =
            folder.listing("out").into_iter().filter(|(name, _)| !name.starts_with('.')).collect();
        assert!(
            visible.len() >= 4 && visible.iter().all(|file| whole.contains(file)),
            "attempt {attempt}"
        );
    }
    assert!(killed > 0);
    folder.run(&line(1, "out"));
    assert!(folder.listing("out") == folder.listing("1"));
}

#[test]
fn another_model_of_the_same_size_is_not_taken_for_the_runs_own() {
    let folder = Folder::new();
    folder.write("t.csv", "a\n1\n2\n8\n9\n");
    folder.write("u.csv", "a\n1\n3\n8\n9\n");
    folder.run("kmeans t.csv -f a -k 2 --no-report -o one");
    folder.run("kmeans u.csv -f a -k 2 --no-report -o two");
    let kept = folder.bytes("two/kmeans.model");
    assert_eq!(kept.len(), folder.bytes("one/kmeans.model").len());
    folder.write("one/kmeans.model", &kept);
    folder.refuses("kmeans t.csv -f a -k 2 --no-report -o one", 1, "is not as galsort wrote it");
    assert_eq!(folder.bytes("one/kmeans.model"), kept);
}
