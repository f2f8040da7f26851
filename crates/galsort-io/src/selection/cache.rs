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

pub(super) enum Cache {
    Memory(Vec<Chunk>),
    /// An Arrow stream in a nameless temporary file.
    Disk(Source),
}

impl Cache {
    pub(super) fn scan(&self) -> Result<Chunks<'_>> {
        let source = match self {
            Self::Memory(chunks) => return Ok(Box::new(chunks.iter().cloned().map(Ok))),
            Self::Disk(source) => source,
        };
        let unreadable = |error| Error::reading(&source.path)(std::io::Error::other(error));
        let batches = StreamReader::try_new(BufReader::new(source.reader(0)?), None);
        Ok(Box::new(batches.map_err(unreadable)?.map(move |batch| {
            let (_, arrays, rows) = batch.map_err(unreadable)?.into_parts();
            Ok(Chunk { rows, arrays })
        })))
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
        self.held.push(chunk.clone());
        if self.bytes <= self.memory_bytes {
            return Some(self);
        }
        if self.bytes > self.disk_bytes {
            return None;
        }
        let mut spill = self.spill.take().or_else(|| Spill::new(chunk).ok())?;
        self.held.drain(..).try_for_each(|chunk| spill.write(chunk)).ok()?;
        Some(Self { spill: Some(spill), ..self })
    }

    pub(super) fn finish(self) -> Option<Cache> {
        match self.spill {
            Some(spill) => spill.finish().ok().map(Cache::Disk),
            None => Some(Cache::Memory(self.held)),
        }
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

    fn write(&mut self, Chunk { rows, arrays }: Chunk) -> Result<(), ArrowError> {
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        self.writer.write(&RecordBatch::try_new_with_options(
            self.schema.clone(),
            arrays,
            &options,
        )?)
    }

    fn finish(self) -> Result<Source, ArrowError> {
        let mut file = self.writer.into_inner()?.into_inner().map_err(std::io::Error::from)?;
        let len = file.stream_position()?;
        Ok(Source::from_temporary(&std::env::temp_dir(), file, len))
    }
}
