//! A root file with its includes, preprocessed and cut into items.

use std::sync::Arc;

use syntax::preprocess::{Directive, FileId, FileProblem, Macros, Preprocessed, preprocess};
use syntax::{ItemKey, ItemTokens, Symbol, Tokens, codes};

use crate::includes::Resolver;
use crate::sections::{own_source, sections};
use crate::{Db, File, HostPreset, Language, glsl, hlsl, hosts, options, settings};

/// One top-level declaration. Nothing in it says where it stands.
#[salsa::tracked(debug)]
pub struct Item<'db> {
    #[returns(copy)]
    pub root: File,
    #[returns(copy)]
    pub key: ItemKey,
    /// All but a function's statements.
    #[tracked]
    pub head: Tokens,
    #[tracked]
    #[returns(copy)]
    pub surroundings: Surroundings,
}

impl<'db> Item<'db> {
    /// For a function's definition, all its tokens. The body starts at the last token of the head.
    pub fn definition(self, db: &'db dyn Db) -> Option<&'db Tokens> {
        definition(db, self).as_ref()
    }
}

#[salsa::tracked]
fn definition<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Tokens> {
    let program = preprocessed(db, item.root(db));
    let (_, found) = &program.items[program.item_index(item.key(db))?];
    found.body_start.map(|_| found.tokens.clone())
}

/// What the text before an item says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Surroundings {
    /// Such as `a::b`; empty at file scope.
    pub namespace: Symbol,
    /// It is only the `}` of that namespace.
    pub closes_namespace: bool,
    /// `#pragma pack_matrix(row_major)` is in force.
    pub packs_rows: bool,
}

/// The predefined macros, and what is wrong with those that the user defined.
#[salsa::tracked]
fn predefined_macros(db: &dyn Db, file: File) -> (Macros, Vec<String>) {
    let settings = settings(db, file);
    let mut macros = match settings.language {
        Language::Hlsl => hlsl::predefined_macros(&settings),
        Language::OpenCl => crate::opencl::predefined_macros(&settings),
        Language::Sksl => Macros::default(),
        _ => glsl::predefined_macros(&settings),
    };
    let of_stage = sections(db, file).macros.iter().filter(|(stage, _)| Some(*stage) == settings.stage);
    macros.predefine_flags(of_stage.map(|(_, name)| name.as_str()));
    let mut define = |(name, value): &(String, String)| {
        macros.predefine(name, value).err().map(|reason| format!("cannot predefine `{name}`: {reason}"))
    };
    let faults = options(db, file).defines.iter().filter_map(&mut define).collect();
    (macros, faults)
}

/// It changes with every keystroke. A query that should outlive one reads [`items`] instead.
#[salsa::tracked(no_eq)]
pub fn preprocessed(db: &dyn Db, file: File) -> Arc<Preprocessed> {
    let settings = settings(db, file);
    let source = own_source(db, file, settings.stage);
    let (macros, faults) = predefined_macros(db, file);
    let with_host = |files: &[File]| {
        let (options, epilogue) = (options(db, file), hosts::epilogue(db, settings.host, &source));
        let (host, identities) = (settings.host, Default::default());
        let mut resolver = Resolver { db, root: file, options, host, host_preludes: files, epilogue, identities };
        preprocess(file.id(db), &source, macros, &mut resolver)
    };
    let mut output = match settings.host {
        HostPreset::None => with_host(&[]),
        host => {
            // What the shader declares, in its includes too, the host must not.
            let alone = with_host(&[]).sources.into_iter().filter(|&(id, _)| !db.file_by_id(id).is_built_in(db));
            let declared = alone.flat_map(|(_, source)| hosts::declared_names(&source, false)).collect();
            with_host(&hosts::preludes(db, host, settings.stage, &declared))
        }
    };
    let at = output.start;
    let problem = |message: &String| FileProblem {
        code: codes::INVALID_DIRECTIVE,
        at,
        message: message.clone(),
        related: Vec::new(),
    };
    output.problems.extend(faults.iter().map(problem));
    Arc::new(output)
}

/// Each item but for a function's statements, so an edit to those leaves it as it was.
#[salsa::tracked(returns(deref))]
pub fn outline(db: &dyn Db, file: File) -> Vec<(ItemKey, Tokens, Surroundings)> {
    let program = preprocessed(db, file);
    let packing = |directive: &Directive| match directive.arguments.as_slice() {
        [(key, _), _, (order, _), _] if key.is_word("pack_matrix") => Some(order.is_word("row_major")),
        _ => None,
    };
    let has_packing = program.directives.iter().any(|directive| packing(directive).is_some());
    let item = |(index, (key, item)): (usize, &(ItemKey, ItemTokens))| {
        let packs_rows = has_packing && program.directives_before(index).iter().rev().find_map(packing) == Some(true);
        let surroundings =
            Surroundings { namespace: item.namespace, closes_namespace: item.closes_namespace, packs_rows };
        (*key, item.head(), surroundings)
    };
    program.items.iter().enumerate().map(item).collect()
}

/// In the order of [`Preprocessed::items`].
#[salsa::tracked(returns(deref))]
pub fn items<'db>(db: &'db dyn Db, file: File) -> Vec<Item<'db>> {
    let item = |(key, head, surroundings): &(_, Tokens, _)| Item::new(db, file, *key, head.clone(), *surroundings);
    outline(db, file).iter().map(item).collect()
}

/// The files that a program reads, besides its root.
pub fn included_files(db: &dyn Db, file: File) -> Vec<File> {
    let mut ids: Vec<FileId> = preprocessed(db, file).included_at.keys().copied().collect();
    ids.sort();
    ids.into_iter().filter(|&id| id != file.id(db)).map(|id| db.file_by_id(id)).collect()
}
