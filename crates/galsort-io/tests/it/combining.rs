use galsort_io::{Catalogue, Format, JoinCounts, Notice, Query};

use crate::support::*;

fn concatenated(parts: &[&[u8]], check: impl Fn(&Catalogue)) {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..parts.len()).map(|i| folder.path().join(format!("part{i}"))).collect();
    paths.iter().zip(parts).for_each(|(path, part)| std::fs::write(path, part).unwrap());
    check(&Catalogue::open(&paths).unwrap());
}

#[test]
fn files_concatenate_by_column_name_across_formats() {
    let fits =
        written(&table("X,id\n2.5,9007199254740993\n").read(&["X", "id"]).unwrap(), Format::Fits);
    concatenated(&[b"id,x,only\n1,-99,0\n", &fits, b"id,x,extra\n"], |catalogue| {
        assert_eq!(
            [carried(catalogue, "id"), values(catalogue, "x")],
            ["1|9007199254740993", "NaN 2.5"]
        );
        assert_refused(catalogue.column("only"), "part2");
        assert_refused(catalogue.column("extra"), "part0");
    });
}

#[test]
fn columns_in_different_units_do_not_concatenate() {
    concatenated(&[b"r,z\nkpc,-\n1,2\n", b"r,z\narcsec,-\n3,4\n"], |catalogue| {
        assert_refused(catalogue.column("r"), "the unit is \"kpc\", but \"arcsec\"");
        assert_eq!(values(catalogue, "z"), "2 4");
    });
}

#[test]
fn a_join_keeps_every_row_and_counts_what_did_not_match() {
    let left = table("CATAID,x\n4.0100764e8,1\n5,2\n,3\n5,4\n007,5\n");
    let right = table("catid,x,name\n5,10,a\n401007640,20,b\n5,30,c\n7,40,d\n,50,e\n");
    let joined = left.join(right, "cataid", "catid").unwrap();
    assert_eq!(names(&joined), ["CATAID", "x", "x_2", "name"]);
    assert_eq!(
        [values(&joined, "x_2 + x"), carried(&joined, "name")],
        ["21 12 NaN 14 NaN", "b|a|~|a|~"]
    );
    let counts = JoinCounts { matched: 3, unmatched: 2, shared: 1, duplicates: 1, unused: 2 };
    assert_eq!(
        joined.notices()[0],
        Notice::Joined { table: "table".into(), key: "cataid".into(), counts }
    );

    let again = joined.join(table("name,x\nb,7\n"), "name", "name").unwrap();
    assert_eq!(values(&again, "x_3"), "7 NaN NaN NaN NaN");
    assert_refused(again.join(table("k,y\n77,1\n"), "CATAID", "k"), "check that the keys");
}

#[test]
fn long_keys_are_not_rounded() {
    let right = table("id,y\n9007199254740992,1\n9007199254740993,2\n18446744073709551615,3\n");
    let joined = table("id\n9007199254740993\n18446744073709551614\n18446744073709551615\n")
        .join(right, "id", "id")
        .unwrap();
    assert_eq!(values(&joined, "y"), "2 NaN 3");
}

#[test]
fn a_table_with_no_rows_has_no_batches() {
    let empty = table("id,x\n").join(table("id,y\n"), "id", "id").unwrap();
    let selection = empty
        .select(&Query { id: Some("id".into()), carry: vec!["y".into()], ..query(&["x + y"]) })
        .unwrap();
    assert_eq!(
        (selection.rows(), selection.scan().count(), selection.collect().unwrap().rows()),
        (0, 0, 0)
    );
}
