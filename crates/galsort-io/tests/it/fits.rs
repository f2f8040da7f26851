use galsort_io::Catalogue;

use crate::support::*;

/// An HDU from cards written `KEY=VALUE;KEY=VALUE`.
fn hdu(cards: &str, data: &[u8]) -> Vec<u8> {
    let card = |card: &str| {
        card.split_once('=')
            .map(|(key, value)| format!("{:<80}", format!("{key:<8}= {value}")))
            .unwrap()
    };
    let mut bytes = (cards.split(';').map(card).collect::<String>() + "END").into_bytes();
    bytes.resize(bytes.len().next_multiple_of(2880), b' ');
    bytes.extend(data);
    bytes.resize(bytes.len().next_multiple_of(2880), 0);
    bytes
}

fn extension(kind: &str, rows: &[Vec<u8>], cards: &str) -> Vec<u8> {
    let size = format!(
        "NAXIS1={};NAXIS2={};PCOUNT=0;GCOUNT=1;TFIELDS={}",
        rows[0].len(),
        rows.len(),
        cards.matches("TFORM").count()
    );
    hdu(&format!("XTENSION='{kind}';BITPIX=8;NAXIS=2;{size};{cards}"), &rows.concat())
}

fn primary() -> Vec<u8> {
    hdu("SIMPLE=T;BITPIX=8;NAXIS=1;NAXIS1=3", &[1, 2, 3])
}

fn binary_extension() -> Vec<u8> {
    let row = |id: i64, n: i16, v: [f32; 2], rest: &[u8]| {
        [
            &id.to_be_bytes()[..],
            &n.to_be_bytes(),
            &n.to_be_bytes(),
            &v[0].to_be_bytes(),
            &v[1].to_be_bytes(),
            &[0; 8],
            rest,
        ]
        .concat()
    };
    let cards = "EXTNAME='GALAXIES';TTYPE1='id';TFORM1='K';TZERO1=9223372036854775808;TTYPE2='n';TFORM2='I';TNULL2=-1;TZERO2=32768;\
        TTYPE3='scaled';TFORM3='1I';TSCAL3=0.5;TZERO3=10;TNULL3=-1;TUNIT3='mag';TTYPE4='v';TFORM4='2E';TTYPE5='c';TFORM5='C';\
        TTYPE6='ok';TFORM6='L';TTYPE7='bits';TFORM7='10X';TTYPE8='name';TFORM8='4A'";
    extension(
        "BINTABLE",
        &[
            row(i64::MAX - 1, 4, [1.5, 2.5], b"T\0\x40ab\0z"),
            row(i64::MIN, -1, [3.5, f32::NAN], b"\0\0\0    "),
        ],
        cards,
    )
}

fn ascii_extension() -> Vec<u8> {
    let cards = "TTYPE1='x';TFORM1='F7.2';TBCOL1=1;TNULL1='*';TTYPE2='n';TFORM2='I3';TBCOL2=9";
    extension(
        "TABLE",
        &[b"1.5D+01  12".to_vec(), b"    125    ".to_vec(), b"*        -3".to_vec()],
        cards,
    )
}

pub(crate) fn sample(ascii: bool) -> Vec<u8> {
    [primary(), if ascii { ascii_extension() } else { binary_extension() }].concat()
}

#[test]
fn binary_tables_honour_nulls_scaling_vectors_and_bits() {
    for bytes in [sample(false), gzip(&sample(false))] {
        let catalogue = table(bytes);
        let read = ["id", "n", "ok", "name"].map(|name| carried(&catalogue, name));
        assert_eq!(read, ["18446744073709551614|0", "32772|~", "true|~", "ab|~"]);
        let computed =
            ["scaled", "v[1]", "bits[9]", "bits[8]"].map(|name| values(&catalogue, name));
        assert_eq!(computed, ["12 NaN", "2.5 NaN", "1 0", "0 0"]);
        assert_eq!(catalogue.column("scaled").unwrap().unit.as_deref(), Some("mag"));
        assert_eq!(catalogue.read(&["v"]).unwrap().num_columns(), 2);
        assert_eq!(lines(&catalogue.notices()), "table: skipped c: complex numbers are not read\n");
        assert_refused(catalogue.column("c"), "complex numbers");
        assert_refused(catalogue.column("v"), "from v[0] to v[1]");
    }
}

#[test]
fn ascii_tables_honour_nulls_and_implied_points() {
    let catalogue = table(sample(true));
    assert_eq!([values(&catalogue, "x"), carried(&catalogue, "n")], ["15 1.25 NaN", "12|~|-3"]);
}

#[test]
fn an_hdu_is_picked_by_number_or_name() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("a.fits"),
        [primary(), ascii_extension(), binary_extension()].concat(),
    )
    .unwrap();
    let open = |name| Catalogue::open(&[folder.path().join(name)]);
    assert_eq!(
        ["a.fits", "a.fits[1]", "a.fits[2]", "a.fits[galaxies]"]
            .map(|name| open(name).unwrap().rows().unwrap()),
        [3, 3, 2, 2]
    );
    assert!(lines(&open("a.fits").unwrap().notices()).contains("[1], [2] GALAXIES"));
    assert_refused(open("a.fits[0]"), "not one of its tables");
}

#[test]
fn damaged_files_are_refused() {
    let bytes = sample(false);
    assert_refused(open(&bytes[..3 * 2880 + 40]), "cut short");
    assert_refused(open(&bytes[..2 * 2880 + 100]), "cut short");
    assert_refused(open(primary()), "no table in it");
    let with = |form| {
        open(
            [primary(), extension("BINTABLE", &[vec![0; 8]], &format!("TFORM1='{form}'"))].concat(),
        )
    };
    assert_refused(with("9999D"), "ends beyond the row");
    assert_refused(with("E"), "fill 4 of the row's 8 bytes");
    assert_refused(with("Z"), "no valid TFORM1");
}
