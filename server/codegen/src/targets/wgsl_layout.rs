//! Keeps buffers' layouts in WGSL. naga writes no `@size` or `@align`, so a gap between members would close unnoticed.

use naga::{Handle, Module, Type, TypeInner};
use rustc_hash::{FxHashMap, FxHashSet};

use super::obstacle;
use crate::Failure;

/// `text` is what naga wrote for `original`.
pub(super) fn restore(original: &Module, text: String) -> Result<String, Failure> {
    let (sizes, fault) = compare(original, &text)?;
    if fault.is_none() {
        return Ok(text);
    }
    let (mut mended, mut members) = (String::new(), [].iter());
    for line in text.lines() {
        let indented = line.trim_start();
        mended.push_str(&line[..line.len() - indented.len()]);
        if let Some(Some(size)) = members.next() {
            mended.push_str(&format!("@size({size}) "));
        }
        mended.push_str(indented);
        mended.push('\n');
        if let Some(name) = line.strip_prefix("struct ").and_then(|rest| rest.strip_suffix(" {")) {
            let Some(Room { before, of_members }) = sizes.get(name) else { continue };
            members = of_members.iter();
            if *before > 0 {
                mended.push_str(&format!("    @size({before}) leading_gap: u32,\n"));
            }
        }
    }
    compare(original, &mended)?.1.map_or(Ok(mended), |fault| Err(obstacle(fault)))
}

/// By the structs' names in the text.
type Sizes = FxHashMap<String, Room>;

#[derive(Default)]
struct Room {
    /// The first member's offset. A stage's push constants often start after another's.
    before: u32,
    /// The `@size` that each needs.
    of_members: Vec<Option<u32>>,
}

/// Also gives the first difference.
fn compare(original: &Module, text: &str) -> Result<(Sizes, Option<String>), Failure> {
    let written = naga::front::wgsl::parse_str(text)
        .map_err(|error| obstacle(format!("naga wrote what it cannot read: {}", error.message())))?;
    let mut comparison =
        Comparison { original, written: &written, seen: FxHashSet::default(), sizes: Sizes::default(), fault: None };
    for (was, is) in buffers(original).zip(buffers(&written)) {
        comparison.types(was.ty, is.ty, None, is.name.as_deref().unwrap_or_default());
    }
    Ok((comparison.sizes, comparison.fault))
}

fn buffers(module: &Module) -> impl Iterator<Item = &naga::GlobalVariable> {
    use naga::AddressSpace::{Immediate, Storage, Uniform};
    let globals = module.global_variables.iter().map(|(_, global)| global);
    let mut buffers: Vec<_> = globals.filter(|it| matches!(it.space, Uniform | Storage { .. } | Immediate)).collect();
    buffers.sort_by_key(|buffer| buffer.binding);
    buffers.into_iter()
}

struct Comparison<'a> {
    original: &'a Module,
    written: &'a Module,
    seen: FxHashSet<(Handle<Type>, Option<u32>)>,
    sizes: Sizes,
    fault: Option<String>,
}

impl Comparison<'_> {
    /// `stride` is that of the array that holds the type.
    fn types(&mut self, was: Handle<Type>, is: Handle<Type>, stride: Option<u32>, name: &str) {
        if !self.seen.insert((was, stride)) {
            return;
        }
        match (&self.original.types[was].inner, &self.written.types[is].inner) {
            (&TypeInner::BindingArray { base: was, .. }, &TypeInner::BindingArray { base: is, .. }) => {
                self.types(was, is, None, name);
            }
            (&TypeInner::Array { base: was, stride, .. }, &TypeInner::Array { base: is, stride: natural, .. }) => {
                self.types(was, is, Some(stride), name);
                if stride != natural {
                    let fault = format!("the elements of `{name}` are {stride} bytes apart, and would be {natural}");
                    self.fault.get_or_insert(fault);
                }
            }
            (TypeInner::Struct { members: wanted, .. }, TypeInner::Struct { members, span }) => {
                let members = &members[members.len().saturating_sub(wanted.len())..];
                let mut needed = vec![None; members.len()];
                for (index, (was, is)) in wanted.iter().zip(members).enumerate() {
                    let name = is.name.as_deref().unwrap_or_default();
                    if was.offset != is.offset {
                        self.fault.get_or_insert(format!("it cannot put `{name}` at byte {}", was.offset));
                    }
                    self.types(was.ty, is.ty, None, name);
                    let room = wanted
                        .get(index + 1)
                        .map(|next| next.offset)
                        .or(stride)
                        .map(|end| end.saturating_sub(was.offset));
                    let natural = members.get(index + 1).map_or(*span, |next| next.offset) - is.offset;
                    let is_moved = was.offset != is.offset;
                    let size = self.written.types[is.ty].inner.size(self.written.to_ctx());
                    needed[index] = room.filter(|&room| room > size && (is_moved || room != natural));
                }
                let room = self.sizes.entry(self.written.types[is].name.clone().unwrap_or_default()).or_default();
                room.before = wanted.first().map_or(0, |first| first.offset);
                room.of_members.resize(needed.len(), None);
                room.of_members.iter_mut().zip(needed).for_each(|(size, needed)| *size = size.or(needed));
            }
            _ => {}
        }
    }
}
