//! Each mistake gets one message and an exit code, and leaves nothing behind.

use crate::support::Folder;

#[test]
fn mistakes_in_a_command_are_named() {
    let folder = Folder::with_blobs();
    for (line, code, words) in [
        ("kmeans t.csv -f a -f idd", 1, "the nearest is \"id\""),
        ("kmeans t.csv -f 'a +'", 2, "a +"),
        ("kmeans t.csv -f log(a)", 2, "log10"),
        ("kmeans t.csv -f a -k 6..2", 2, "2..6"),
        ("kmeans t.csv -f a -k 2..4 --select 5", 2, "one of those in k"),
        ("kmeans t.csv -f a --starts 0", 2, "starts"),
        ("kmeans t.csv -f a --holdout 1", 2, "holdout"),
        ("kmeans t.csv -f a --where id<0", 1, "fails the condition"),
        ("kmeans t.csv -f a b", 2, "its own -f"),
        ("kmeans -f a - b t.csv", 2, "in quotes"),
        ("kmeans t.csv -f a --weight 0*a", 1, "weight of 0"),
        ("kmeans t.csv -f a>5 -k 3", 1, "only 2"),
        ("kmeans t.csv -f a -f b --error a=0.1", 1, "b has no error"),
        ("kmeans absent.csv -f a", 1, "absent.csv"),
        ("som t.csv -f a --size 5x5 --grid hex --torus", 2, "even height"),
        ("som t.csv -f a --size 5000x5000", 2, "out of range"),
        ("som t.csv -f a --rate 0.5,0.1", 2, "online"),
        ("fem t.csv -f a -f b --model DBx", 2, "DkBk"),
        ("fem t.csv -f a -f 2*a -k 2", 1, "at least 2 features"),
        ("fem t.csv -f a -f b --error a=1 --error b=1", 2, "does not use errors"),
    ] {
        folder.refuses(line, code, words);
    }
}

#[test]
fn empty_and_truncated_tables_are_refused() {
    let folder = Folder::with_blobs();
    folder.run("kmeans t.csv -f a -k 2 --format fits --no-report");
    let fits = folder.bytes("galsort-out/labels.fits");
    folder.write("cut.fits", &fits[..fits.len() - 4000]);
    folder.write("empty.csv", "");
    folder.write("heading.csv", "a,b\n");
    folder.refuses("kmeans cut.fits -f row -o out", 1, "cut.fits");
    folder.refuses("kmeans empty.csv -f a -o out", 1, "empty.csv");
    folder.refuses("kmeans heading.csv -f a -o out", 1, "rows");
}

#[test]
fn damaged_and_newer_models_are_refused() {
    let folder = Folder::with_blobs();
    folder.run("fem t.csv -f a -f b -k 2 --no-report");
    let model = folder.bytes("galsort-out/fem.model");
    let changed = |at: usize| [&model[..at], &[model[at] ^ 2], &model[at + 1..]].concat();
    for at in 0..model.len() {
        assert!(galsort::Model::from_bytes(&changed(at), "m".as_ref()).is_err());
        assert!(galsort::Model::from_bytes(&model[..at], "m".as_ref()).is_err());
    }
    for (bytes, words) in [
        (changed(100), "damaged"),
        (model[..50].to_vec(), "damaged"),
        (changed(12), "newer"),
        (Vec::new(), "not a galsort model"),
    ] {
        folder.write("m.model", bytes);
        folder.refuses("assign m.model t.csv -o out.csv", 1, words);
    }
    folder.refuses("assign galsort-out/fem.model t.csv -o out.xlsx", 1, "format");
}

#[test]
fn mistakes_in_a_recipe_are_named() {
    let folder = Folder::with_blobs();
    let start = "input.tables = ['t.csv']\nfeatures.values = ['a']\n";
    for (rest, words) in [
        ("", "fits nothing"),
        ("[kmeans]\nstart = 3", "line 4: unknown field `start`"),
        ("kmeans.k = '0..3'", "line 3"),
        ("version = 2\nfuture = true", "newer"),
    ] {
        folder.write("r.toml", format!("{start}{rest}"));
        folder.refuses("run r.toml", 1, words);
    }
}
