//! The report as a file. What it does in a browser is tested in `tests/browser`.

use crate::support::Folder;

/// A fit of a table that is named by its absolute path, and whose join is the subject of a notice.
fn report_of(folder: &Folder, threads: usize) -> String {
    let rows = (0..90).map(|i| format!("</script>{i},{},{}\n", i % 3 * 9 + i % 2, i % 7));
    folder.write("t.csv", "id,a,b\n".to_owned() + &rows.collect::<String>());
    folder.write("more.csv", "id,c\n</script>1,2\n");
    let (table, more) = (folder.path("t.csv"), folder.path("more.csv"));
    folder.write(
        "r.toml",
        format!(
            "input = {{ tables = [{table:?}], id = 'id', join = [{{ table = {more:?}, on = 'id' }}] }}\n\
             features.values = ['a', 'b']\nkmeans.k = '2..4'\nsom.size = '4x4'\nfem.k = 2"
        ),
    );
    let (account, _) = folder.run(&format!("run r.toml -o out --threads {threads}"));
    let last = account.lines().last().unwrap();
    assert!(last.starts_with("Report: ") && last.ends_with("report.html"), "{account}");
    folder.text("out/report.html")
}

#[test]
fn the_report_depends_on_neither_the_folder_nor_the_threads() {
    let report = report_of(&Folder::new(), 1);
    assert!(report.contains("joined more.csv"));
    assert!(report == report_of(&Folder::new(), 3));
    assert_eq!(report.matches("</script>").count(), 2, "no id ends a script");
}

#[test]
fn no_report_is_written_or_left_behind_when_it_is_turned_off() {
    let folder = Folder::new();
    report_of(&folder, 2);
    let (account, _) = folder.run("run r.toml -o out --no-report");
    assert!(!account.contains("Report") && !folder.path("out/report.html").exists());
}
