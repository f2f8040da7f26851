//! The XML of a VOTable, as a stream of the few events that matter.

use std::io::{self, BufRead, BufReader, Read, Take};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::read::Source;
use crate::{Error, Result, limits};

pub(super) enum Item<'a> {
    Open(BytesStart<'a>),
    Close(Tag),
    End,
}

/// The elements that shape a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag {
    Table,
    Field,
    Values,
    Info,
    TableData,
    Binary,
    Binary2,
    Fits,
    Stream,
    Row,
    Cell,
    Other,
}

impl Tag {
    pub(super) fn of(name: &str) -> Self {
        match name.rsplit_once(':').map_or(name, |(_, local)| local) {
            "TD" => Self::Cell,
            "TR" => Self::Row,
            "TABLE" => Self::Table,
            "FIELD" => Self::Field,
            "VALUES" => Self::Values,
            "INFO" => Self::Info,
            "TABLEDATA" => Self::TableData,
            "BINARY" => Self::Binary,
            "BINARY2" => Self::Binary2,
            "FITS" => Self::Fits,
            "STREAM" => Self::Stream,
            _ => Self::Other,
        }
    }
}

pub(super) fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(
        element
            .try_get_attribute(name)
            .ok()??
            .normalized_value(XmlVersion::Implicit1_0)
            .ok()?
            .into_owned(),
    )
}

pub(super) struct Document<'a> {
    source: &'a Source,
    reader: Reader<Take<BufReader<Box<dyn Read + Send>>>>,
    buffer: Vec<u8>,
    depth: usize,
    /// The text between the last two items.
    pub text: String,
}

impl<'a> Document<'a> {
    pub(super) fn open(source: &'a Source) -> Result<Self> {
        let encoding = match Reader::from_str(&String::from_utf8_lossy(&source.text_start(200)?))
            .read_event()
        {
            Ok(Event::Decl(declaration)) => {
                declaration.encoder().filter(|encoding| encoding.is_ascii_compatible())
            }
            _ => None,
        };
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        let text: Box<dyn Read + Send> =
            Box::new(decoder.encoding(encoding).bom_override(true).build(source.reader(0)?));
        let mut reader = Reader::from_reader(BufReader::with_capacity(1 << 16, text).take(0));
        reader.config_mut().expand_empty_elements = true;
        Ok(Self { source, reader, buffer: Vec::new(), depth: 0, text: String::new() })
    }

    pub(super) fn next(&mut self) -> Result<Item<'static>> {
        self.text.clear();
        self.reader.get_mut().set_limit(limits::ROW_BYTES as u64);
        loop {
            self.buffer.clear();
            let event = self.reader.read_event_into(&mut self.buffer);
            if self.reader.get_ref().limit() == 0 || self.depth > 1000 {
                return Err(self
                    .source
                    .over_limit(limits::ROW_BYTES, "bytes in an element, or 1000 levels of them"));
            }
            let damaged = |error: &dyn std::error::Error| {
                self.source.malformed(format!("its XML is damaged or cut short: {error}"))
            };
            match event.map_err(|error| damaged(&error))? {
                Event::Start(element) => {
                    self.depth += 1;
                    return Ok(Item::Open(element.into_owned()));
                }
                Event::End(element) => {
                    self.depth = self.depth.saturating_sub(1);
                    return Ok(Item::Close(Tag::of(element.name().0)));
                }
                Event::Text(text) => self.text += &text,
                Event::CData(text) => self.text += &text,
                Event::GeneralRef(name) => {
                    // Entities that the file defines for itself are never expanded.
                    let entity = format!("&{};", &*name);
                    self.text +=
                        &quick_xml::escape::unescape(&entity).unwrap_or(entity.as_str().into());
                }
                Event::Eof if self.depth > 0 => return Err(self.cut_short()),
                Event::Eof => return Ok(Item::End),
                _ => {}
            }
        }
    }

    pub(super) fn cut_short(&self) -> Error {
        self.source.malformed("it is cut short; fetch it again")
    }
}

/// Reads the text up to the next tag, without its spaces: a base64 stream, which may be of any length.
impl Read for Document<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let input = self.reader.get_mut().get_mut();
        loop {
            let text = input.fill_buf()?;
            let spaces = text.iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            if spaces > 0 {
                input.consume(spaces);
                continue;
            }
            let count = text
                .iter()
                .take(out.len())
                .take_while(|&&byte| byte != b'<' && !byte.is_ascii_whitespace())
                .count();
            out[..count].copy_from_slice(&text[..count]);
            input.consume(count);
            return Ok(count);
        }
    }
}
