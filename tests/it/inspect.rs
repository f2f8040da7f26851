use std::process::{Command, Output};

fn inspect(arguments: &[&str], stdout: impl Into<std::process::Stdio>) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.csv"), "id,g\n1,18.5\n2,-99\n3,-1\n").unwrap();
    std::fs::write(folder.path().join("b.csv"), "key,z\n1,0.5\n").unwrap();
    let mut command = Command::new(crate::support::GALSORT);
    command.current_dir(&folder).arg("inspect").args(arguments).stdout(stdout).output().unwrap()
}

fn nulls(arguments: &[&str]) -> Vec<u64> {
    let output = inspect(&[&["a.csv", "--json"], arguments].concat(), std::process::Stdio::piped());
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&summary["rows"], &summary["columns"][1]["name"]), (&3.into(), &"g".into()));
    summary["columns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|column| column["nulls"].as_u64().unwrap())
        .collect()
}

#[test]
fn each_option_changes_what_is_missing() {
    assert_eq!(nulls(&[]), [0, 1]);
    assert_eq!(nulls(&["--no-sentinels"]), [0, 0]);
    assert_eq!(nulls(&["--null", "-1", "--null", "id=3"]), [1, 2]);
    assert_eq!(nulls(&["--join", "b.csv", "--on", "id=key"]), [0, 1, 2]);
}

#[test]
fn a_failure_is_one_line_and_its_exit_code_tells_its_kind() {
    for (arguments, code) in
        [(&["absent.csv"][..], 1), (&["a.csv", "--null", "x=1"], 1), (&["a.csv", "--null", "x"], 2)]
    {
        let output = inspect(arguments, std::process::Stdio::piped());
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), message.lines().count()), (Some(code), 1), "{message}");
        assert!(message.starts_with("error: ") && output.stdout.is_empty());
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = inspect(&["a.csv"], writer);
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn frequent_zeros_are_counted_in_the_listing_and_explained_once() {
    let folder = crate::support::Folder::new();
    folder.write("t.csv", "a,b,c\n".to_owned() + &"0,0,1.5\n0.5,2.5,3.5\n".repeat(20));
    let (listing, notes) = folder.run("inspect t.csv");
    assert_eq!(listing.lines().filter(|line| line.ends_with(" 20")).count(), 2, "{listing}");
    assert!(notes.lines().count() == 1 && notes.contains("--null COLUMN=0"), "{notes}");
}
