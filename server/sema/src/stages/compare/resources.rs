//! Compares the uniforms, blocks and bindings that two stages share.

use super::types::{are_same, read_alike};
use super::{Fault, Side};
use crate::stages::api::Api;
use crate::stages::codes::STAGE_UNIFORM_MISMATCH;
use crate::stages::shader::{Declaration, Field, Kind, Resource};

struct Pair<'a> {
    api: Api,
    sides: [&'a Side<'a>; 2],
    resources: [&'a Resource; 2],
}

/// At most one fault for each resource of the later stage.
pub(in crate::stages) fn resources(earlier: &Side<'_>, later: &Side<'_>) -> Vec<Fault> {
    let api = earlier.shader.api.shared_with(later.shader.api);
    let fault = |second: &Resource| {
        let mut pairs = earlier.shader.resources.iter().map(|first| Pair {
            api,
            sides: [earlier, later],
            resources: [first, second],
        });
        match api {
            Api::OpenGl(_) => pairs.find(Pair::shares_name)?.unlike_namesakes(),
            // Each stage has registers of its own.
            Api::Direct3d | Api::LikelyDirect3d => None,
            _ => unlike_at_binding(pairs.filter(Pair::shares_binding).collect()),
        }
    };
    later.shader.resources.iter().filter_map(fault).collect()
}

/// A stage may have several views of one binding. Those in use count first, and one that agrees is enough.
fn unlike_at_binding(pairs: Vec<Pair<'_>>) -> Option<Fault> {
    let is_in_use = |pair: &Pair<'_>| pair.resources.iter().all(|resource| resource.declared.is_used);
    let are_copies = |Pair { resources: [a, b], .. }: &Pair<'_>| a.kind == b.kind && a.declared.name == b.declared.name;
    let counts = if pairs.iter().any(is_in_use) { is_in_use } else { are_copies };
    let faults: Option<Vec<Fault>> = pairs.iter().filter(|pair| counts(pair)).map(Pair::unlike_views).collect();
    faults?.into_iter().next()
}

impl Kind {
    fn text(self) -> &'static str {
        match self {
            Kind::Value => "a uniform",
            Kind::UniformBuffer => "a uniform buffer",
            Kind::StorageBuffer => "a storage buffer",
            Kind::PushConstants => "push constants",
            Kind::Texture => "a texture",
            Kind::Sampler => "a sampler",
            Kind::TextureWithSampler => "a texture with its sampler",
            Kind::StorageImage => "a storage image",
            Kind::Other => "another kind of resource",
        }
    }

    fn is_block(self) -> bool {
        matches!(self, Kind::UniformBuffer | Kind::StorageBuffer)
    }

    /// One descriptor of Vulkan's can serve all of these.
    fn is_for_sampling(self) -> bool {
        matches!(self, Kind::Texture | Kind::Sampler | Kind::TextureWithSampler)
    }
}

impl Pair<'_> {
    fn fault(&self, declared: [&Declaration; 2], message: String) -> Fault {
        Fault::between(STAGE_UNIFORM_MISMATCH, self.sides, declared, message)
    }

    /// `texts` say how each end has it.
    fn contrast(&self, declared: [&Declaration; 2], subject: &str, [first, second]: [String; 2]) -> Fault {
        let [earlier, later] = self.sides;
        let second = if first == second { format!("another {second}") } else { second };
        self.fault(declared, format!("{subject} {first} in {earlier}, but {second} in {later}"))
    }

    fn unlike_types(&self, declared: [&Declaration; 2]) -> Fault {
        self.contrast(declared, &format!("`{}` is", declared[1].name), declared.map(|it| format!("`{}`", it.type_name)))
    }

    fn shares_name(&self) -> bool {
        let [a, b] = self.resources;
        a.declared.name == b.declared.name && (a.kind == b.kind || !(a.kind.is_block() || b.kind.is_block()))
    }

    /// OpenGL makes one thing of all that have a name, so their declarations must be the same.
    fn unlike_namesakes(&self) -> Option<Fault> {
        let ([a, b], declared) = (self.resources, self.resources.map(|it| &it.declared));
        let name = a.declared.name;
        if let Some(((_, first), (_, second))) = a.binding.zip(b.binding).filter(|(a, b)| a != b) {
            return Some(self.contrast(
                declared,
                &format!("`{name}` has"),
                [first, second].map(|it| format!("binding {it}")),
            ));
        }
        for index in 0..a.fields.len().max(b.fields.len()) {
            let fields = self.resources.map(|it| it.fields.get(index));
            match fields {
                [Some(a), Some(b)] if a.declared.name == b.declared.name => {
                    if !are_same(a.declared.ty, b.declared.ty) {
                        return Some(self.unlike_types([&a.declared, &b.declared]));
                    } else if let Some(fault) = self.misplaced([a, b]) {
                        return Some(fault);
                    }
                }
                _ => {
                    let places = [0, 1].map(|end| fields[end].map_or(declared[end], |field| &field.declared));
                    let texts =
                        fields.map(|it| it.map_or("nothing".into(), |field| format!("`{}`", field.declared.name)));
                    return Some(self.contrast(
                        places,
                        &format!("as member {}, the block `{name}` has", index + 1),
                        texts,
                    ));
                }
            }
        }
        (!are_same(a.declared.ty, b.declared.ty)).then(|| self.unlike_types(declared))
    }

    fn misplaced(&self, fields: [&Field; 2]) -> Option<Fault> {
        let texts = match fields {
            [a, b] if a.bytes.start != b.bytes.start => fields.map(|it| format!("at offset {}", it.bytes.start)),
            [a, b] if a.is_row_major != b.is_row_major => ["stored one way".into(), "transposed".into()],
            _ => return None,
        };
        Some(self.contrast(fields.map(|it| &it.declared), &format!("`{}` is", fields[1].declared.name), texts))
    }

    fn shares_binding(&self) -> bool {
        let [a, b] = self.resources;
        let counts_kinds_apart = self.api == Api::OpenGlOrVulkan || a.may_be_shifted || b.may_be_shifted;
        match (a.kind, b.kind) {
            (Kind::PushConstants, Kind::PushConstants) => true,
            _ => a.binding.is_some() && a.binding == b.binding && (a.kind == b.kind || !counts_kinds_apart),
        }
    }

    /// Two members of one name. If only one stage uses it, that stage may be the one that is right.
    fn unlike_members(&self, fields @ [a, b]: [&Field; 2]) -> Option<Fault> {
        let (declared, [first, second]) = (fields.map(|it| &it.declared), self.resources);
        let unlike_types = || self.unlike_types(declared);
        let misread = (!read_alike(a.declared.ty, b.declared.ty)).then(unlike_types).or_else(|| self.misplaced(fields));
        // Structs may be padded in different ways.
        let may_work =
            misread.is_none() || declared.iter().any(|it| !it.is_used || it.ty.innermost().as_struct().is_some());
        // Blocks of one name were meant to be copies, though an array may be cut short.
        let is_bad_copy = first.declared.name == second.declared.name
            && a.declared.ty.numeric().is_some()
            && !are_same(a.declared.ty, b.declared.ty);
        let fault = misread.or_else(|| is_bad_copy.then(unlike_types))?;
        declared.iter().any(|it| it.is_used).then_some(Fault { may_work, ..fault })
    }

    /// Each stage may declare only the part of a buffer that it needs, under names of its own.
    fn unlike_views(&self) -> Option<Fault> {
        let [a, b] = self.resources;
        let place = match a.binding {
            Some((0, number)) => format!("binding {number}"),
            Some((set, number)) => {
                format!("binding {number} of {} {set}", if self.api == Api::WebGpu { "group" } else { "set" })
            }
            None => "the push constants".into(),
        };
        if a.kind != b.kind && !(self.api != Api::WebGpu && a.kind.is_for_sampling() && b.kind.is_for_sampling()) {
            let texts = self.resources.map(|it| it.kind.text().to_owned());
            return Some(self.contrast([&a.declared, &b.declared], &format!("{place} is"), texts));
        }
        let pairs = || b.fields.iter().flat_map(|second| a.fields.iter().map(move |first| [first, second]));
        let namesakes = pairs().filter(|[a, b]| a.declared.name == b.declared.name);
        let unlike_namesake = namesakes.filter_map(|fields| self.unlike_members(fields)).min_by_key(|it| it.may_work);
        unlike_namesake.or_else(|| {
            let fields = pairs().find(|&[a, b]| a.declared.is_used && b.declared.is_used && clash(a, b))?;
            let subject = format!("byte {} of {place} belongs to", fields[0].bytes.start.max(fields[1].bytes.start));
            let texts = fields.map(|it| format!("`{}`, a `{}`,", it.declared.name, it.declared.type_name));
            Some(Fault { may_work: true, ..self.contrast(fields.map(|it| &it.declared), &subject, texts) })
        })
    }
}

/// Whether they share bytes, and make different things of them.
fn clash(a: &Field, b: &Field) -> bool {
    let overlap = a.bytes.start < b.bytes.end && b.bytes.start < a.bytes.end;
    overlap && !(a.bytes.start == b.bytes.start && read_alike(a.declared.ty, b.declared.ty))
}
