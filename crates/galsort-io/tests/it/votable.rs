use base64::Engine;
use galsort_io::NullPolicy;

use crate::support::*;

fn document(data: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><VOTABLE><RESOURCE><TABLE><FIELD name="id" datatype="long"/>
        <FIELD name="n" datatype="short"><VALUES null="-1"/></FIELD><FIELD name="v" datatype="float" arraysize="2" unit="mag"/>
        <FIELD name="w" datatype="unsignedByte" arraysize="*"/><FIELD name="name" datatype="char" arraysize="*"/>
        <FIELD name="ok" datatype="boolean"/><DATA>{data}</DATA></TABLE><INFO name="QUERY_STATUS" value="OVERFLOW"/></RESOURCE></VOTABLE>"#
    )
}

pub(crate) fn samples() -> [String; 3] {
    let row = |id: i64, n: i16, v: [f32; 2], rest: &[u8]| {
        [
            &id.to_be_bytes()[..],
            &n.to_be_bytes(),
            &v[0].to_be_bytes(),
            &v[1].to_be_bytes(),
            &[0, 0, 0, 1, 7],
            rest,
        ]
        .concat()
    };
    let first = row(9007199254740993, 16, [0.1, 2.5], b"\0\0\0\x03a&bT");
    let second = |n| row(-2, n, [3.0, f32::NAN], b"\0\0\0\0?");
    let stream = |tag: &str, bytes: Vec<u8>| {
        let text = base64::engine::general_purpose::STANDARD.encode(bytes);
        document(&format!(
            "<{tag}><STREAM encoding='base64'>\n{}\n {}\n</STREAM></{tag}>",
            &text[..10],
            &text[10..]
        ))
    };
    [
        document(
            "<TABLEDATA><TR><TD>9007199254740993</TD><TD>0x10</TD><TD>0.1 2.5</TD><TD>7</TD><TD>a&amp;<![CDATA[b]]></TD><TD>true</TD></TR>
            <TR><TD>-2</TD><TD>-1</TD><TD>3 NaN</TD><TD/><TD></TD><TD>?</TD></TR></TABLEDATA>",
        ),
        stream("BINARY", [first.clone(), second(-1)].concat()),
        stream("BINARY2", [vec![0], first, vec![0x40], second(5)].concat()),
    ]
}

#[test]
fn all_three_encodings_give_the_same_table() {
    for text in samples() {
        let catalogue = table(&text);
        let read = ["id", "n", "v[0]", "name", "ok"].map(|name| carried(&catalogue, name));
        assert_eq!(read, ["9007199254740993|-2", "16|~", "0.1|3.0", "a&b|~", "true|~"], "{text}");
        assert_eq!(values(&catalogue, "v[1]"), "2.5 NaN");
        assert_eq!(catalogue.column("v[1]").unwrap().unit.as_deref(), Some("mag"));
        let notices = lines(&catalogue.notices());
        assert!(notices.contains("skipped w") && notices.contains("incomplete"), "{notices}");
    }
}

#[test]
fn a_document_cut_anywhere_is_refused() {
    for text in samples() {
        for end in 1..text.len() {
            assert!(
                open(&text[..end])
                    .and_then(|catalogue| catalogue.inspect(&NullPolicy::default()))
                    .is_err(),
                "{}",
                &text[..end]
            );
        }
    }
    assert_refused(open("<html><body>Not found</body></html>"), "error page");
}

#[test]
fn the_declared_encoding_is_used() {
    let text = samples()[0].replace("?>", " encoding=\"ISO-8859-1\"?>").replace("a&amp;", "\u{e9}");
    assert_eq!(
        carried(&table(text.chars().map(|c| c as u8).collect::<Vec<_>>()), "name"),
        "\u{e9}b|~"
    );
}
