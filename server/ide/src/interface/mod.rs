//! A shader's built-ins and interface, as a tree that any editor can draw.

mod finder;
mod kernels;

use codegen::reflect::{Block, Member, Resource, Varying};
use finder::{Direction, Finder};
use syntax::Encoding;
use syntax::preprocess::FileRange;
use workspace::File;

use crate::{Answer, BuiltinKind, BuiltinUse, Cancellable, Reflection, Snapshot, Sources};

pub struct InterfaceNode {
    /// Says which icon suits it.
    pub kind: &'static str,
    pub label: String,
    pub detail: String,
    pub is_unused: bool,
    /// Only groups have none.
    pub at: Option<FileRange>,
    pub children: Vec<InterfaceNode>,
}

impl InterfaceNode {
    fn new(kind: &'static str, label: &str, details: &[Option<String>], at: Option<FileRange>) -> InterfaceNode {
        let detail = details.iter().flatten().map(String::as_str).collect::<Vec<_>>().join(", ");
        InterfaceNode { kind, label: label.to_owned(), detail, is_unused: false, at, children: Vec::new() }
    }

    fn used_if(mut self, is_used: bool) -> InterfaceNode {
        self.is_unused = !is_used;
        self.detail.insert_str(0, if is_used { "" } else { "unused, " });
        self
    }

    fn holding(self, children: Vec<InterfaceNode>) -> InterfaceNode {
        InterfaceNode { children, ..self }
    }

    /// `None` for an empty one.
    fn group(label: &str, children: Vec<InterfaceNode>) -> Option<InterfaceNode> {
        (!children.is_empty()).then(|| InterfaceNode::new("group", label, &[], None).holding(children))
    }

    pub fn of_builtins(builtins: &[BuiltinUse], sources: &Sources) -> Option<InterfaceNode> {
        let is_written = |at: &&FileRange| !sources.get(at.file).is_built_in;
        let place = |&at: &FileRange| {
            let file = sources.get(at.file);
            let line = file.source.position(at.range.start, Encoding::Utf8).line + 1;
            let label = format!("{}:{line}", file.path.file_name().unwrap_or_default().display());
            InterfaceNode::new("use", &label, &[], Some(at))
        };
        let describe = |builtin: &BuiltinUse| {
            let uses: Vec<_> = builtin.uses.iter().filter(is_written).map(place).collect();
            let kind = if builtin.kind == BuiltinKind::Function { "function" } else { "variable" };
            let details = [
                Some(builtin.spirv.clone()),
                builtin.reason.as_ref().map(|reason| format!("implicit: {reason}")),
                Some(builtin.signature.clone()),
            ];
            let top = FileRange { file: sources.root_id(), range: syntax::TextRange::new(0, 0) };
            let node = InterfaceNode::new(kind, &builtin.name, &details, uses.first().map_or(Some(top), |it| it.at));
            if uses.len() > 1 { node.holding(uses) } else { node }
        };
        InterfaceNode::group("Built-ins", builtins.iter().map(describe).collect())
    }
}

impl Snapshot {
    /// Arranges what was reflected from the program at `root`, and finds each thing in its source.
    pub fn interface(self, root: File, reflected: &Reflection) -> Cancellable<Answer<Vec<InterfaceNode>>> {
        self.analyse_or(
            root,
            |program| groups(reflected, &Finder::of_program(program)),
            |assembly| groups(reflected, &Finder::of_assembly(assembly)),
        )
    }
}

fn groups(reflected: &Reflection, finder: &Finder<'_>) -> Vec<InterfaceNode> {
    if let Some(module) = &reflected.clspv {
        return kernels::groups(module, finder);
    }
    let entry_points = reflected.entry_points.iter().map(|entry| {
        let details = [Some(entry.stage.clone()), entry.workgroup_size.as_deref().map(workgroup)];
        InterfaceNode::new("entry-point", &entry.name, &details, Some(finder.global(&entry.name).unwrap_or(finder.top)))
    });
    let has_several = reflected.entry_points.len() > 1;
    let varyings =
        |all: &[Varying], direction| all.iter().map(|it| varying(it, direction, has_several, finder)).collect();
    let push_constants = reflected.push_constants.iter().map(|it| block(it, Vec::new(), finder));
    let constants = reflected.spec_constants.iter().map(|constant| {
        let details = [Some(constant.ty.clone()), Some(format!("id {}", constant.id))];
        let at = finder.global(&constant.name).unwrap_or(finder.top);
        InterfaceNode::new("constant", &constant.name, &details, Some(at)).used_if(constant.used)
    });
    let groups = [
        ("Entry points", entry_points.collect()),
        ("Inputs", varyings(&reflected.inputs, Direction::In)),
        ("Outputs", varyings(&reflected.outputs, Direction::Out)),
        ("Bindings", reflected.resources.iter().map(|it| resource(it, finder)).collect()),
        ("Push constants", push_constants.collect()),
        ("Specialisation constants", constants.collect()),
    ];
    groups.into_iter().filter_map(|(label, children)| InterfaceNode::group(label, children)).collect()
}

fn varying(varying: &Varying, direction: Direction, names_entry_points: bool, finder: &Finder<'_>) -> InterfaceNode {
    // HLSL's are named as in `in.var.TEXCOORD`.
    let name = varying.name.rsplit('.').next().unwrap_or_default();
    let at = finder.varying(name, &varying.ty, direction, &varying.entry_points);
    let details = [
        Some(varying.ty.clone()),
        varying.location.map(|location| format!("location {location}")),
        (varying.component != 0).then(|| format!("component {}", varying.component)),
        names_entry_points.then(|| format!("of {}", varying.entry_points.join(" and "))),
    ];
    let (kind, unnamed) = if direction == Direction::In { ("input", "(argument)") } else { ("output", "(result)") };
    let label =
        [name, if varying.members.is_empty() { unnamed } else { &varying.ty }].into_iter().find(|it| !it.is_empty());
    let children = members(&varying.members, &varying.ty, None, at, finder);
    InterfaceNode::new(kind, label.unwrap_or(unnamed), &details, Some(at)).used_if(varying.used).holding(children)
}

fn resource(resource: &Resource, finder: &Finder<'_>) -> InterfaceNode {
    let details = vec![
        resource.set.map(|set| format!("set {set}")),
        resource.binding.map(|binding| format!("binding {binding}")),
        Some(resource.kind.replace('-', " ")),
        match resource.count {
            0 => Some("any number".to_owned()),
            1 => None,
            count => Some(format!("{count} of them")),
        },
    ];
    block(&resource.contents, details, finder)
}

fn block(block: &Block, mut details: Vec<Option<String>>, finder: &Finder<'_>) -> InterfaceNode {
    let label = if block.name.is_empty() { &block.ty } else { &block.name };
    details.extend([(*label != block.ty).then(|| block.ty.clone()), block.size.filter(|&size| size > 0).map(bytes)]);
    // A block of loose uniforms is declared nowhere.
    let first_member = || block.members.iter().find_map(|member| finder.global(&member.name));
    let at = finder.global(label).or_else(|| finder.global(&block.ty)).or_else(first_member).unwrap_or(finder.top);
    let kind = if block.members.is_empty() { "resource" } else { "buffer" };
    let children = members(&block.members, &block.ty, None, at, finder);
    InterfaceNode::new(kind, label, &details, Some(at)).used_if(block.used).holding(children)
}

/// In the order of memory, with the gaps between them, and up to `stride` after the last.
fn members(
    all: &[Member],
    owner: &str,
    stride: Option<u32>,
    parent: FileRange,
    finder: &Finder<'_>,
) -> Vec<InterfaceNode> {
    let padding = |start: u32, end: Option<u32>, at| {
        let details = [Some(format!("offset {start}")), Some(bytes(end.filter(|&end| end > start)? - start))];
        Some(InterfaceNode::new("padding", "(padding)", &details, Some(at)))
    };
    let mut ordered: Vec<&Member> = all.iter().collect();
    ordered.sort_by_key(|member| member.offset);
    let (mut nodes, mut end, mut last) = (Vec::new(), 0, parent);
    for member in ordered {
        last = finder.member(owner, &member.name).unwrap_or(parent);
        nodes.extend(padding(end, member.offset, last));
        end = end.max(member.offset.unwrap_or(0).saturating_add(member.size.unwrap_or(0)));
        let details = [
            Some(member.ty.clone()),
            member.location.map(|location| format!("location {location}")),
            member.offset.map(|offset| format!("offset {offset}")),
            member.size.filter(|&size| size > 0).map(bytes),
            member.array_stride.or(member.matrix_stride).map(|stride| format!("stride {stride}")),
        ];
        // An outer array's stride spans many elements.
        let stride = member.array_stride.filter(|_| member.ty.matches('[').count() == 1);
        let children = members(&member.members, &member.ty, stride, last, finder);
        nodes.push(
            InterfaceNode::new("member", &member.name, &details, Some(last)).used_if(member.used).holding(children),
        );
    }
    nodes.extend(padding(end, stride.filter(|_| !all.is_empty()), last));
    nodes
}

fn workgroup(size: &[u32]) -> String {
    format!("workgroup {}", size.iter().map(u32::to_string).collect::<Vec<_>>().join(" × "))
}

fn bytes(count: u32) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
