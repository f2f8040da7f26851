use galsort_io::{Expression, Query};
use proptest::prelude::*;

use crate::support::*;

#[test]
fn precedence_is_that_of_school() {
    let cases = [
        ("1 + 2 * 3", "7"),
        ("(1 + 2) * 3", "9"),
        ("8 - 4 - 2", "2"),
        ("8 / 4 / 2", "1"),
        ("-x^2", "-9"),
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("2 ** -1 * 4", "2"),
        ("-(x - 1)", "-2"),
        ("-(1 + 1)", "-2"),
        ("1 < 2 && 3 < 2 || x == 3", "1"),
        ("1 || 0 && 0", "1"),
        ("!x > 5", "1"),
        ("log10(1e3) + ln(exp(0)) + sqrt(abs(-4)) + floor(-0.5)", "4"),
        ("e + E", "3"),
        ("`u-r` + \"u-r\"", "1"),
    ];
    let catalogue = table("x,e,E,u-r\n3,1,2,0.5\n");
    for (text, expected) in cases {
        assert_eq!(values(&catalogue, text), expected, "{text}");
    }
}

#[test]
fn logic_has_three_values() {
    let catalogue = table("a,m,kind\n0,,QSO\n1,,\n,,it's\n");
    let cases = [
        ("a && m", "0 NaN NaN"),
        ("a || m", "NaN 1 NaN"),
        ("!a", "1 0 NaN"),
        ("a != 5", "1 1 NaN"),
        ("a^0", "1 1 NaN"),
        ("missing(a)", "0 0 1"),
        ("kind == \"QSO\"", "1 NaN 0"),
        ("kind != 'it''s'", "1 NaN 0"),
    ];
    for (text, expected) in cases {
        assert_eq!(values(&catalogue, text), expected, "{text}");
    }
    let filtered = Query { filter: "a > 0".parse().ok(), ..Query::default() };
    assert_eq!(
        catalogue.select(&filtered).unwrap().collect().unwrap().passes,
        [Some(false), Some(true), None]
    );
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("log(x)", "write log10 or ln"),
        ("x = 1", "character 3: write =="),
        ("0 < x < 1", "cannot be chained"),
        ("(x", "not closed"),
        ("x)", "never opened"),
        ("", "is expected"),
        ("x and y", "write &&"),
        ("x[a]", "NAME[0]"),
        ("sin(x)", "no function sin"),
        ("`x", "quote is not closed"),
        ("'a' + 1", "text can only follow"),
        ("0,5", "decimals with a point"),
    ];
    for (text, words) in cases {
        assert_refused(Expression::parse(text), words);
    }
    for nest in ["(", "-", "!", "2^", "abs("] {
        assert_refused(Expression::parse(&nest.repeat(10_000)), "levels of nesting");
    }
    assert_eq!(values(&table("x\n1\n"), &["x"; 10_000].join("+")), "10000");
    assert_refused(try_values(&table("a,b\nx,y\n"), "a == \"b\""), "may be text or a column");
}

#[test]
fn names_match_exactly_then_in_any_case() {
    let catalogue = table("Ra,RA,zspec\n1,2,3\n");
    assert_eq!([values(&catalogue, "RA"), values(&catalogue, "ZSPEC")], ["2", "3"]);
    assert_refused(catalogue.column("ra"), "fits several columns");
    assert_refused(catalogue.column("z_spec"), "the nearest is \"zspec\"");
    assert_eq!(Expression::parse("g - r + g * v[ 2 ]").unwrap().columns(), ["g", "r", "v[2]"]);
}

fn error_of(row: [f64; 2], expression: &str) -> f64 {
    let catalogue = table(format!("a,b,sa\n{},{},0.3\n", row[0], row[1]));
    let errors = vec![("a".into(), "sa".parse().unwrap()), ("b".into(), "0.4".parse().unwrap())];
    catalogue
        .select(&Query { errors, ..query(&[expression, "a + b"]) })
        .unwrap()
        .collect()
        .unwrap()
        .errors[0][0]
}

#[test]
fn errors_add_in_quadrature_and_a_column_is_correlated_with_itself() {
    assert_eq!(
        ["a - b", "a - A", "a + a", "sa"].map(|text| error_of([1.0, 2.0], text)),
        [0.5, 0.0, 0.6, 0.0]
    );
    assert!(error_of([f64::NAN, 2.0], "a - b").is_nan());
    let unused = Query { errors: vec![("b".into(), "1".parse().unwrap())], ..query(&["a"]) };
    assert_refused(table("a,b\n1,2\n").select(&unused), "no expression uses it");
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn errors_match_finite_differences(a in 0.5..3.0f64, b in 0.5..3.0f64) {
        let f = |a: f64, b: f64| -2.5 * (a / b).log10() + (a * b).sqrt() * (-a).exp() + a.powf(b) - b.ln() * (-a).abs() + (-a).powi(2);
        let h = 1e-6;
        let expected = (0.3 * (f(a + h, b) - f(a - h, b))).hypot(0.4 * (f(a, b + h) - f(a, b - h))) / (2.0 * h);
        let found = error_of([a, b], "-2.5 * log10(a / b) + sqrt(a * b) * exp(-a) + a^b - ln(b) * abs(-a) + (-a)^2");
        prop_assert!((found - expected).abs() < 1e-7, "{found} {expected}");
    }

    #[test]
    fn any_name_survives_as_an_expression(name in "[a-c0-9 `'\"\\[\\]+.é-]{1,8}") {
        let parsed = Expression::parse(Expression::column(&name).text()).unwrap();
        prop_assert_eq!(parsed.as_column(), Some(&*name));
    }
}
