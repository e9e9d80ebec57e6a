//! The interface of OpenCL kernels, which is their arguments.

use codegen::reflect::Kernels;

use super::finder::Finder;
use super::{InterfaceNode, bytes};

pub(super) fn groups(module: &Kernels, finder: &Finder<'_>) -> Vec<InterfaceNode> {
    let kernels = module.kernels.iter().map(|kernel| {
        let at = finder.global(&kernel.name).unwrap_or(finder.top);
        let mut arguments: Vec<_> = kernel.arguments.iter().collect();
        arguments.sort_by_key(|argument| argument.ordinal);
        let arguments = arguments.into_iter().map(|argument| {
            let details = [
                Some(argument.kind.to_owned()),
                argument.set.map(|set| format!("set {set}")),
                argument.binding.map(|binding| format!("binding {binding}")),
                argument.offset.map(|offset| format!("offset {offset}")),
                argument.size.map(bytes),
                argument.length_id.map(|id| format!("length in constant {id}")),
            ];
            let kind = if argument.binding.is_some() { "buffer" } else { "member" };
            let written = finder.parameter(&kernel.name, &argument.name).unwrap_or(at);
            InterfaceNode::new(kind, &argument.name, &details, Some(written))
        });
        let details = [kernel.required_workgroup_size.as_deref().map(super::workgroup)];
        InterfaceNode::new("entry-point", &kernel.name, &details, Some(at)).holding(arguments.collect())
    });
    let samplers = module.samplers.iter().map(|sampler| {
        let details = [Some(format!("set {}, binding {}", sampler.set, sampler.binding))];
        InterfaceNode::new("resource", &sampler.expression, &details, Some(finder.top))
    });
    let constants = module.spec_constants.iter().map(|constant| {
        InterfaceNode::new("constant", &constant.name, &[Some(format!("id {}", constant.id))], Some(finder.top))
    });
    let groups = [
        ("Kernels", kernels.collect()),
        ("Samplers", samplers.collect()),
        ("Specialisation constants", constants.collect()),
    ];
    groups.into_iter().filter_map(|(label, children)| InterfaceNode::group(label, children)).collect()
}
