//! A copy of the chunks that the first pass decoded, so that later passes need not decode them again.

use std::fs::File;
use std::io::{BufReader, BufWriter, Seek};
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, Field, Schema, SchemaRef};

use crate::read::Source;
use crate::table::{Chunk, Chunks};
use crate::{Error, Result};

/// The first chunks in memory, and any others in a nameless temporary file.
pub(super) struct Cache {
    held: Vec<Chunk>,
    spilled: Option<Source>,
}

impl Cache {
    pub(super) fn scan(&self) -> Result<Chunks<'_>> {
        let held = self.held.iter().cloned().map(Ok);
        let Some(source) = &self.spilled else { return Ok(Box::new(held)) };
        let unreadable = |error| Error::reading(&source.path)(std::io::Error::other(error));
        let batches = StreamReader::try_new(BufReader::new(source.reader(0)?), None);
        Ok(Box::new(held.chain(batches.map_err(unreadable)?.map(move |batch| {
            let (_, arrays, rows) = batch.map_err(unreadable)?.into_parts();
            Ok(Chunk { rows, arrays })
        }))))
    }
}

/// A [`Cache`] in the making. It gives up when it runs out of room, since the table can be read again.
pub(super) struct CacheBuilder {
    held: Vec<Chunk>,
    spill: Option<Spill>,
    bytes: usize,
    memory_bytes: usize,
    disk_bytes: usize,
}

impl CacheBuilder {
    pub(super) fn new(memory_bytes: usize, disk_bytes: usize) -> Self {
        Self { held: Vec::new(), spill: None, bytes: 0, memory_bytes, disk_bytes }
    }

    pub(super) fn with(mut self, chunk: &Chunk) -> Option<Self> {
        self.bytes += chunk.arrays.iter().map(|array| array.get_array_memory_size()).sum::<usize>();
        if self.bytes <= self.memory_bytes {
            self.held.push(chunk.clone());
            return Some(self);
        }
        if self.bytes - self.memory_bytes > self.disk_bytes {
            return None;
        }
        let mut spill = self.spill.take().or_else(|| Spill::new(chunk).ok())?;
        spill.write(chunk).ok()?;
        Some(Self { spill: Some(spill), ..self })
    }

    pub(super) fn finish(self) -> Option<Cache> {
        let spilled = self.spill.map(Spill::finish).transpose().ok()?;
        Some(Cache { held: self.held, spilled })
    }
}

struct Spill {
    schema: SchemaRef,
    writer: StreamWriter<BufWriter<File>>,
}

impl Spill {
    fn new(like: &Chunk) -> Result<Self, ArrowError> {
        let fields =
            like.arrays.iter().map(|array| Field::new("", array.data_type().clone(), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let file = BufWriter::with_capacity(1 << 18, tempfile::tempfile()?);
        Ok(Self { writer: StreamWriter::try_new(file, &schema)?, schema })
    }

    fn write(&mut self, chunk: &Chunk) -> Result<(), ArrowError> {
        let options = RecordBatchOptions::new().with_row_count(Some(chunk.rows));
        let (schema, arrays) = (self.schema.clone(), chunk.arrays.clone());
        self.writer.write(&RecordBatch::try_new_with_options(schema, arrays, &options)?)
    }

    fn finish(self) -> Result<Source, ArrowError> {
        let mut file = self.writer.into_inner()?.into_inner().map_err(std::io::Error::from)?;
        let len = file.stream_position()?;
        Ok(Source::from_temporary(&std::env::temp_dir(), file, len))
    }
}
