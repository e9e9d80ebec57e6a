//! Removes the struct members that nothing reads, and renumbers every mention of the others. Their
//! offsets stay, so the application's buffers need no change.

use ir::{Function, Id, Inst, NO_ID, NumberType, Op, Words};
use rustc_hash::FxHashMap;
use spirv::Capability;

use crate::context::{Context, Outcome};
use crate::prepare::update_group_members;
use crate::usage::{Members, first_chain_index};

/// For each struct that shrinks, each member's new index if it stays.
struct Renumbering(FxHashMap<Id, Vec<Option<u32>>>);

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    // A kernel's structs have no offsets: every member places those after it.
    if cx.has(Capability::Kernel) {
        return Ok(false);
    }
    let renumbering = Renumbering::new(cx, functions);
    if renumbering.0.is_empty() {
        return Ok(false);
    }
    cx.poll()?;
    // Paths are followed through the old types, so those change last.
    for index in 0..cx.module.globals.len() {
        let mut inst = cx.module.globals[index].clone();
        cx.resolve_operands(&mut inst);
        renumbering.update(cx, &mut inst);
        cx.module.globals[index] = inst;
    }
    for function in functions {
        function.body_mut().for_each(|inst| renumbering.update(cx, inst));
        cx.commit(function);
    }
    let module = &mut *cx.module;
    module.globals.retain(|inst| inst.op != Op::Nop);
    module.globals.iter_mut().for_each(|inst| renumbering.keep_live(inst.id, &mut inst.args));
    for application in module.annotations.iter_mut().filter(|inst| inst.op == Op::GroupMemberDecorate) {
        update_group_members(application, |ty, member| renumbering.member(ty, member));
    }
    for section in [&mut module.names, &mut module.annotations] {
        section.retain_mut(|inst| {
            let names_member = matches!(
                inst.op,
                Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT
            );
            !names_member || renumbering.member(inst.arg(0), inst.arg(1)).map(|new| inst.args[1] = new).is_some()
        });
    }
    cx.index_declarations();
    Ok(true)
}

impl Renumbering {
    fn new(cx: &Context, functions: &[Function]) -> Self {
        let mut members = Members::new(cx.module, functions);
        members.note_interfaces(cx.module);
        cx.module.globals.iter().for_each(|inst| members.note_declaration(inst));
        functions.iter().flat_map(Function::insts).for_each(|inst| members.note(inst));
        let structs = cx.module.globals.iter().filter(|inst| inst.op == Op::TypeStruct).map(|ty| {
            let mut next = 0..;
            let new_index = |member| members.used.contains(&(ty.id, member)).then(|| next.next()).flatten();
            (ty.id, (0..ty.args.len() as u32).map(new_index).collect::<Vec<_>>())
        });
        Renumbering(structs.filter(|(_, members)| members.contains(&None)).collect())
    }

    fn member(&self, ty: Id, index: u32) -> Option<u32> {
        self.0.get(&ty).map_or(Some(index), |members| members.get(index as usize).copied().flatten())
    }

    /// Drops from `parts`, one for each member of `ty`, those of dead members.
    fn keep_live(&self, ty: Id, parts: &mut Words) {
        if let Some(members) = self.0.get(&ty) {
            *parts = parts.iter().zip(members).filter(|(_, new)| new.is_some()).map(|(&part, _)| part).collect();
        }
    }

    /// Renumbers literal indices into `ty`. `None` if they lead through a dead member.
    fn update_path(&self, cx: &Context, mut ty: Id, path: &mut [u32]) -> Option<()> {
        for index in path {
            let inner =
                cx.global(ty).map_or(NO_ID, |ty| ty.arg(if ty.op == Op::TypeStruct { *index as usize } else { 0 }));
            *index = self.member(ty, *index)?;
            ty = inner;
        }
        Some(())
    }

    fn update(&self, cx: &mut Context, inst: &mut Inst) {
        let (op, start) = match inst.op {
            Op::SpecConstantOp => (Op::from_u32(inst.arg(0)).unwrap_or(Op::Nop), 1),
            op => (op, 0),
        };
        let (first, second) = (inst.arg(start), inst.arg(start + 1));
        match op {
            Op::ConstantComposite | Op::SpecConstantComposite | Op::CompositeConstruct => {
                self.keep_live(inst.ty, &mut inst.args)
            }
            Op::CompositeExtract => _ = self.update_path(cx, cx.type_of(first), &mut inst.args[start + 1..]),
            Op::CompositeInsert => match self.update_path(cx, inst.ty, &mut inst.args[start + 2..]) {
                Some(()) => {}
                None => cx.replace_inst(inst, second),
            },
            Op::ArrayLength => _ = self.update_path(cx, cx.pointee(cx.type_of(first)), &mut inst.args[start + 1..]),
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain
                if start == 0 =>
            {
                self.update_chain(cx, inst);
            }
            _ => {}
        }
    }

    fn update_chain(&self, cx: &mut Context, chain: &mut Inst) {
        let base = cx.pointee(cx.type_of(chain.arg(0)));
        let indices = &mut chain.args[first_chain_index(chain.op)..];
        let mut path: Words = indices.iter().map(|&index| cx.index(index).unwrap_or(0)).collect();
        self.update_path(cx, base, &mut path);
        for (index, new) in indices.iter_mut().zip(path) {
            let ty = cx.type_of(*index);
            if let Some(number) =
                cx.global(ty).and_then(NumberType::of).filter(|_| cx.index(*index).is_some_and(|old| old != new))
            {
                *index = cx.intern(Op::Constant, ty, &number.words(u64::from(new)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{BUFFERS, Shader, lines};

    #[test]
    fn survivors_keep_their_offsets_through_nesting() {
        let decorations = "
            OpDecorate %Data Block  OpMemberDecorate %Data 0 Offset 0  OpMemberDecorate %Data 1 Offset 16
            OpDecorate %pairs ArrayStride 8  OpMemberDecorate %Pair 0 Offset 0
            OpDecorate %second Offset 4  %second = OpDecorationGroup  OpGroupMemberDecorate %second %Pair 1";
        let declarations = "
            %Pair = OpTypeStruct %float %int  %pairs = OpTypeArray %Pair %i3  %Data = OpTypeStruct %v4 %pairs
            %pc_Data = OpTypePointer PushConstant %Data  %pc_int = OpTypePointer PushConstant %int
            %data = OpVariable %pc_Data PushConstant";
        let body = "
            %p = OpAccessChain %pc_int %data %i1 %i2 %i1  %r = OpLoad %int %p  OpStore %out_i %r  OpReturn";
        let (module, _) = Shader { decorations, declarations, body }.run("eliminate-dead-members");
        let is_shown = |line: &str| ["Member", "Struct", "Chain", "Composite"].iter().any(|word| line.contains(word));
        expect![[r#"
            OpMemberDecorate %struct_1 0 Offset 16
            OpGroupMemberDecorate %second %struct 0
            %struct = OpTypeStruct %int
            %struct_1 = OpTypeStruct %array_struct_int_3
            %_p = OpAccessChain %ptr_PushConstant_int %data %int_0 %int_2 %int_0
        "#]]
        .assert_eq(&lines(&module, is_shown, ""));
    }

    #[test]
    fn constants_inserts_and_extracts_are_renumbered() {
        let declarations = "
            %Triple = OpTypeStruct %int %int %int  %spec = OpSpecConstant %int 7
            %all = OpSpecConstantComposite %Triple %i0 %spec %i2
            %middle = OpSpecConstantOp %int CompositeExtract %all 1";
        let body = "
            %i = OpLoad %int %in_i  %a = OpCompositeInsert %Triple %i %all 0  %b = OpCompositeInsert %Triple %i %a 2
            %r = OpCompositeExtract %int %b 2  OpStore %out_i %r  OpReturn";
        let (module, _) = Shader { declarations, body, ..Shader::default() }.run("eliminate-dead-members");
        let is_shown = |line: &str| ["Member", "Struct", "Chain", "Composite"].iter().any(|word| line.contains(word));
        expect![[r#"
            %struct = OpTypeStruct %int %int
            %specconstantcomposite = OpSpecConstantComposite %struct %specconstant %int_2
            %specconstantop = OpSpecConstantOp %int CompositeExtract %specconstantcomposite 0
            %_b = OpCompositeInsert %struct %_i %specconstantcomposite 1
            %_r = OpCompositeExtract %int %_b 1
        "#]]
        .assert_eq(&lines(&module, is_shown, ""));
    }

    #[test]
    fn a_storage_buffer_stays_whole() {
        let body = "%p = OpAccessChain %ps_int %a %i1  OpStore %p %i1  OpReturn";
        Shader { body, ..BUFFERS }.check_unchanged("eliminate-dead-members");
    }
}
