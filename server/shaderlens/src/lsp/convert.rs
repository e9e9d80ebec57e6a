//! Between our offsets and the protocol's positions.

use gen_lsp_types as lsp;
use ide::{Encoding, FileId, FileRange, Position, Source, Sources, TextRange};
use rustc_hash::FxHashMap;

use super::state::State;
use super::uri;

pub fn offset(source: &Source, position: lsp::Position, encoding: Encoding) -> u32 {
    source.offset(Position { line: position.line, column: position.character }, encoding)
}

/// Says where a program's ranges are, in the client's terms.
pub struct Places<'a> {
    pub sources: &'a Sources,
    encoding: Encoding,
    /// The client knows an open document only by its own spelling of the URI.
    open: FxHashMap<FileId, lsp::Uri>,
}

impl<'a> Places<'a> {
    pub fn new(state: &State, sources: &'a Sources) -> Places<'a> {
        let documents = state.documents.iter().map(|(&file, document)| (state.host.id(file), &document.uri));
        let open = documents.filter(|(id, _)| sources.contains(*id)).map(|(id, uri)| (id, uri.clone())).collect();
        Places { sources, encoding: state.encoding, open }
    }

    pub fn uri(&self, file: FileId) -> lsp::Uri {
        self.open.get(&file).cloned().unwrap_or_else(|| lsp::Uri(uri::from_path(&self.sources.get(file).path)))
    }

    pub fn range(&self, at: FileRange) -> lsp::Range {
        let source = &self.sources.get(at.file).source;
        let [start, end] = [at.range.start, at.range.end].map(|offset| {
            let Position { line, column } = source.position(offset, self.encoding);
            lsp::Position { line, character: column }
        });
        lsp::Range { start, end }
    }

    /// A range of the document that was asked about.
    pub fn own_range(&self, range: TextRange) -> lsp::Range {
        self.range(FileRange { file: self.sources.root_id(), range })
    }

    pub fn location(&self, at: FileRange) -> lsp::Location {
        lsp::Location { uri: self.uri(at.file), range: self.range(at) }
    }
}
