//! Between our offsets and the protocol's positions.

use gen_lsp_types as lsp;
use ide::{Encoding, FileId, FileRange, Position, Source, SourceFile, Sources, TextRange};
use rustc_hash::FxHashMap;

use super::state::State;
use super::uri;

pub fn offset(source: &Source, position: lsp::Position, encoding: Encoding) -> u32 {
    source.offset(Position { line: position.line, column: position.character }, encoding)
}

pub fn range(source: &Source, range: TextRange, encoding: Encoding) -> lsp::Range {
    let [start, end] = [range.start, range.end].map(|offset| {
        let Position { line, column } = source.position(offset, encoding);
        lsp::Position { line, character: column }
    });
    lsp::Range { start, end }
}

pub fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}

/// Says where a program's ranges are, in the client's terms.
pub struct Places<'a> {
    pub sources: &'a Sources,
    /// For the files that are no part of that program.
    others: &'a [Sources],
    /// The document that was asked about.
    own: FileId,
    encoding: Encoding,
    /// The client knows an open document only by its own spelling of the URI.
    open: FxHashMap<FileId, lsp::Uri>,
}

impl<'a> Places<'a> {
    pub fn new(state: &State, sources: &'a Sources) -> Places<'a> {
        Places::across(state, sources, &[], sources.root_id())
    }

    pub fn across(state: &State, sources: &'a Sources, others: &'a [Sources], own: FileId) -> Places<'a> {
        let documents = state.documents.iter().map(|(&file, document)| (state.host.id(file), &document.uri));
        let is_read = |id| sources.contains(id) || others.iter().any(|other| other.contains(id));
        let open = documents.filter(|(id, _)| is_read(*id)).map(|(id, uri)| (id, uri.clone())).collect();
        Places { sources, others, own, encoding: state.encoding, open }
    }

    fn file(&self, id: FileId) -> &SourceFile {
        let mut programs = std::iter::once(self.sources).chain(self.others);
        programs.find(|program| program.contains(id)).unwrap_or(self.sources).get(id)
    }

    pub fn uri(&self, file: FileId) -> lsp::Uri {
        self.open.get(&file).cloned().unwrap_or_else(|| lsp::Uri(uri::from_path(&self.file(file).path)))
    }

    pub fn range(&self, at: FileRange) -> lsp::Range {
        range(&self.file(at.file).source, at.range, self.encoding)
    }

    pub fn own_range(&self, range: TextRange) -> lsp::Range {
        self.range(FileRange { file: self.own, range })
    }

    pub fn location(&self, at: FileRange) -> lsp::Location {
        lsp::Location { uri: self.uri(at.file), range: self.range(at) }
    }
}
