//! Damages good inputs at random. Any outcome will do, except a panic or readings that disagree.
//! `GALSORT_FUZZ_ROUNDS` sets how many variants of each input are tried.

use galsort_io::{Expression, NullPolicy, Query, Result};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::*;

const TOKENS: [&str; 24] = [
    "\"",
    "'",
    "`",
    ",",
    ";",
    " ",
    "\t",
    "\r",
    "\n",
    "#",
    "[",
    "]",
    "(",
    ")",
    "<",
    "*",
    "-",
    "0",
    "1",
    "\u{e9}",
    "99999999",
    "4294967295",
    "18446744073709551615",
    "1e999",
];

fn mutate(seed: &[u8], random: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    // Padding is most of a FITS file, and little is learned by damaging it.
    let places: Vec<usize> =
        (0..seed.len()).filter(|&i| !matches!(seed[i], b' ' | 0) || i % 16 == 0).collect();
    for _ in 0..random.random_range(1..4) {
        let at = places[random.random_range(0..places.len())].min(bytes.len());
        let token = TOKENS[random.random_range(0..TOKENS.len())].as_bytes();
        let (removed, added) = match random.random_range(0..12) {
            0 => (usize::MAX, Vec::new()),
            1 => (random.random_range(1..20), Vec::new()),
            2 | 3 => (0, token.to_vec()),
            4..=6 => (1, vec![random.random()]),
            7 | 8 => (1, vec![seed[places[random.random_range(0..places.len())]]]),
            _ => (token.len(), token.to_vec()),
        };
        bytes.splice(at..at.saturating_add(removed).min(bytes.len()), added);
    }
    bytes
}

/// Runs `read` on damaged copies of `seed`, and checks that both outcomes occur.
fn fuzz(seed: &[u8], read: impl Fn(&[u8]) -> Result<()>) {
    let rounds = std::env::var("GALSORT_FUZZ_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let (mut random, mut accepted) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
    for _ in 0..rounds {
        let bytes = mutate(seed, &mut random);
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(&bytes))) {
            Ok(outcome) => accepted += usize::from(outcome.is_ok()),
            Err(_) => panic!("on the input b\"{}\"", bytes.escape_ascii()),
        }
    }
    assert!(0 < accepted && accepted < rounds, "{accepted} of {rounds} were accepted");
}

fn read_table(bytes: &[u8]) -> Result<()> {
    let catalogue = open(bytes)?;
    let summary = catalogue.inspect(&NullPolicy::default())?;
    assert_eq!(catalogue.rows()?, summary.rows);
    let numeric = summary.columns.iter().filter(|column| column.min.is_some());
    let values = numeric.clone().map(|column| Expression::column(&column.name)).collect();
    let carry = summary.columns.iter().map(|column| column.name.clone()).collect();
    let batch = catalogue
        .select(&Query { values, carry, cache_bytes: 0, ..Query::default() })?
        .collect()?;
    assert_eq!(batch.rows() as u64, summary.rows);
    for (column, values) in numeric.zip(&batch.values) {
        assert_eq!(
            values.iter().filter(|value| value.is_nan()).count() as u64,
            column.nulls,
            "{}",
            column.name
        );
    }
    Ok(())
}

#[test]
fn damaged_text() {
    let csv = "Title,,\nid,\"g, r\",z\n,mag,\n007,\"1.5\",-99\n\"a\"\"\nb\",,0.5\r\n#c,2,3\n";
    for seed in [csv, "# a b\n1 \"x y\"\n2\tz\n", "sep=;\na;b\n1,5;2\n3;4,25\n", crate::text::ECSV]
    {
        fuzz(seed.as_bytes(), read_table);
    }
}

#[test]
fn damaged_fits() {
    [false, true].into_iter().for_each(|ascii| fuzz(&crate::fits::sample(ascii), read_table));
}

#[test]
fn damaged_votables() {
    crate::votable::samples().iter().for_each(|seed| fuzz(seed.as_bytes(), read_table));
}

#[test]
fn damaged_parquet() {
    fuzz(&written(&crate::writing::sample(), galsort_io::Format::Parquet), read_table);
}

#[test]
fn damaged_expressions() {
    let catalogue = table("a,b,v[0],t\n1,2,3,x\n,0,-1,\n");
    fuzz(b"-log10(a / `b`)^2 >= +v[0] * .5e1 && !(t == 'it''s' || \"t\" != \"x\")", |bytes| {
        let values =
            vec![Expression::parse(&String::from_utf8_lossy(bytes))?, Expression::column("a")];
        let query = Query {
            values,
            errors: vec![("a".into(), Expression::column("b"))],
            ..Query::default()
        };
        assert_eq!(catalogue.select(&query)?.collect()?.errors[0].len(), 2);
        Ok(())
    });
}
