//! More simulated rows than the sample that starts are drawn from, and than the memory budget.

use galsort_testkit::blobs;

use crate::support::{Folder, csv};

#[test]
fn a_fit_from_a_scratch_file_has_the_bytes_of_the_fit_in_memory() {
    let (folder, mut data) = (Folder::new(), blobs(galsort::SAMPLE_ROWS * 2 + 777, 3, 3, 4.0, 1));
    (0..data.rows()).step_by(11).for_each(|i| data[(i, 1)] = f64::NAN);
    folder.write("t.csv", csv(&data));
    let recipe = "holdout = 0.1\ninput.tables = ['t.csv']\noutput = { report = false, format = 'fits' }\n\
        features = { values = ['a', 'b', 'c'], gaps = true, weight = 'id', order_by = 'c', scale = 'robust' }\n\
        kmeans = { k = 3, starts = 2 }\nsom = { size = '6x5', epochs = 2 }\nfem = { k = 3, starts = 1 }";
    folder.write("r.toml", recipe);
    assert!(!folder.run("run r.toml -o memory").1.contains("scratch file"));
    assert!(folder.run("run r.toml -o file --memory 1M").1.contains("scratch file"));
    for file in ["labels.fits", "kmeans.model", "som.model", "fem.model"] {
        assert!(
            folder.bytes(&format!("memory/{file}")) == folder.bytes(&format!("file/{file}")),
            "{file}"
        );
    }
    let summary = folder.json("file/summary.json");
    let sizes =
        summary["kmeans"][0]["sizes"].as_array().unwrap().iter().map(|size| size.as_u64().unwrap());
    assert_eq!(summary["rows"]["fitted"], sizes.sum::<u64>());
    folder.refuses(
        "som t.csv -f a --rule online --memory 1M",
        1,
        "online rule needs all rows in memory",
    );
}
