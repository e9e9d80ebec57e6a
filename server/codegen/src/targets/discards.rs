//! One way to discard a fragment, for writers that know only `OpKill`.

use ir::{Block, Function, Inst, NO_ID, Op};

use super::editor::Editor;

pub(super) fn unify(editor: &mut Editor) {
    let (discard, mut demotes) = (editor.module.fresh_id(), false);
    editor.rewrite(|editor, inst, code| match inst.op {
        Op::TerminateInvocation => code.push(Inst::void(Op::Kill, &[])),
        // `OpKill` must end its block, and a call need not.
        Op::DemoteToHelperInvocation => {
            demotes = true;
            let void = editor.intern(Op::TypeVoid, NO_ID, &[]);
            editor.emit(code, Op::FunctionCall, void, &[discard]);
        }
        _ => code.push(inst),
    });
    if demotes {
        let void = editor.intern(Op::TypeVoid, NO_ID, &[]);
        let def = Inst::new(Op::Function, void, discard, &[0, editor.intern(Op::TypeFunction, NO_ID, &[void])]);
        let blocks = vec![Block::new(editor.module.fresh_id(), vec![Inst::void(Op::Kill, &[])])];
        editor.module.functions.insert(0, Function { def, parameters: Vec::new(), blocks });
        editor.rename(discard, "discard_fragment");
    }
    let is_gone = |name: &str| matches!(name, "SPV_KHR_terminate_invocation" | "SPV_EXT_demote_to_helper_invocation");
    editor.module.extensions.retain(|name| !is_gone(name));
}
