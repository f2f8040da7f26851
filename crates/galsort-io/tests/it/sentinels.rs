use galsort_io::{NullPolicy, Query};
use proptest::prelude::*;

use crate::support::*;

fn found(column: &[f64]) -> Vec<f64> {
    let text: String = column.iter().map(|value| format!("{value:e}\n")).collect();
    let mut found = table(format!("x\n{text}"))
        .inspect(&NullPolicy::default())
        .unwrap()
        .columns
        .remove(0)
        .sentinels;
    found.sort_by(f64::total_cmp);
    found
}

#[test]
fn sentinels_stand_apart_from_the_data() {
    assert_eq!(
        found(&[18.0, 99.0, -99.0, f64::INFINITY, f64::from(99.99f32)]),
        [-99.0, 99.0, 99.99]
    );
    assert_eq!(found(&[-9999.0, -9999.0]), [-9999.0]);
    assert!(found(&[98.0, 99.0, 100.0, 999.0, 1000.0]).is_empty());
    assert!(found(&[-9.5, -9.99, -11.0]).is_empty());
}

#[test]
fn sentinels_go_before_colours_and_filters_but_carried_columns_keep_them() {
    let catalogue = table("g,r,unused\n18.5,18,-99\n99,99,1\n");
    let selection = catalogue
        .select(&Query {
            filter: "g > 0".parse().ok(),
            carry: vec!["r".into()],
            ..query(&["g - r"])
        })
        .unwrap();
    let batch = selection.collect().unwrap();
    assert_eq!(format!("{:?} {:?}", batch.values, batch.passes), "[[0.5, NaN]] [Some(true), None]");
    assert_eq!(texts(batch.carried.column(0))[1].as_deref(), Some("99"));
    assert_eq!(
        serde_json::to_string(selection.nulls()).unwrap(),
        r#"{"detect":true,"all":[],"columns":{"g":[99.0],"r":[99.0]}}"#
    );
    assert_eq!(
        catalogue
            .select(&Query { nulls: no_detection(), ..query(&["g - r"]) })
            .unwrap()
            .collect()
            .unwrap()
            .values,
        [[0.5, 0.0]]
    );

    // In a later table 99 no longer stands apart, but the stored policy still removes it.
    let (later, mut nulls) = (table("G\n60\n99\n-99\n"), NullPolicy::default());
    nulls.inherit(selection.nulls(), &later);
    let batch = later.select(&Query { nulls, ..query(&["g"]) }).unwrap().collect().unwrap();
    assert_eq!(format!("{:?}", batch.values), "[[60.0, NaN, NaN]]");
}

#[test]
fn declared_nulls_apply_to_all_columns_or_to_one() {
    let mut nulls = no_detection();
    ["-1", "A = 0"].iter().for_each(|text| nulls.declare(text).unwrap());
    let selection = table("a,b\n0,0\n-1,-1\n1e-60,2\n")
        .select(&Query { nulls: nulls.clone(), ..query(&["a", "b"]) })
        .unwrap();
    assert_eq!(
        format!("{:?}", selection.collect().unwrap().values),
        "[[NaN, NaN, 1e-60], [0.0, NaN, 2.0]]"
    );
    assert_refused(table("b\n1\n").inspect(&nulls), "no column \"A\"");
    assert_refused(nulls.declare("a=none"), "not a null value");
}

#[test]
fn frequent_candidates_and_zeros_are_reported_but_kept() {
    let text = format!("err,d4000,flag\n390,1.5,1\n{}", "99,0,0\n".repeat(10));
    let summary = table(text).inspect(&NullPolicy::default()).unwrap();
    let expected = "err: 99 fills 10 rows and is kept; if it means missing, add the null err=99\n\
        d4000: 0 fills 10 rows and is kept; if it means missing, add the null d4000=0\n";
    assert_eq!(lines(&summary.notices), expected);
    assert_eq!((summary.columns[0].nulls, summary.columns[0].min), (0, Some(99.0)));
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn detection_follows_the_rule(others in prop::collection::vec(-1.0..1.0f64, 0..5000), scale in 1.0..900.0f64, place: usize) {
        let others: Vec<f64> = others.iter().map(|value| (value * scale).round() + 0.25).collect();
        let candidates = [-999.0, -9.99, 99.0, 999.0];
        let mut column = others.clone();
        column.splice(place % (others.len() + 1)..place % (others.len() + 1), candidates);
        let apart = |&c: &f64| others.iter().all(|&value| if c > 0.0 { value < c / 2.0 } else { value > c / 2.0 });
        prop_assert_eq!(found(&column), candidates.into_iter().filter(apart).collect::<Vec<_>>());
    }
}
