//! OpenGL ES 2 has only loops that it can unroll.

use rustc_hash::FxHashMap;
use syntax::TokenRange;
use syntax::tree::{self, BinaryOp, DeclarationKind, StmtKind as Written};

use super::bodies::Walk;
use super::es2;
use crate::check::Checker;
use crate::hir::{ExprId, ExprKind, LocalId, Operation};
use crate::types::Scalar;

/// Skia refuses a loop with this many rounds.
const MOST_ROUNDS: f64 = 100_000.0;

/// Where it is, and what OpenGL ES 2 needs.
type Fault = (TokenRange, &'static str);

pub(super) fn check(
    walk: &mut Walk<'_, '_>,
    whole: TokenRange,
    start: Option<&tree::Stmt>,
    condition: &tree::Stmt,
    step: Option<tree::ExprId>,
    body: TokenRange,
) {
    let keyword = TokenRange::single(whole.start);
    let header = TokenRange::new(whole.start, body.start);
    let is_broken = walk.c.body.problems.iter().any(|problem| header.contains(problem.at.start));
    let checked = counter(walk, start, keyword).and_then(|(index, first)| {
        let (op, bound) = test(walk, index, condition, keyword)?;
        let stride = stride(walk, index, step, keyword)?;
        let is_float = walk.c.body[index].ty.scalar().is_some_and(Scalar::is_float);
        if let (Some(first), Some(bound), Some(stride)) = (first, bound, stride)
            && rounds(first, op, bound, stride, is_float) >= MOST_ROUNDS
        {
            return Err((keyword, "unrolls every loop, so one must end in under 100,000 rounds"));
        }
        let writes = walk.writes.get_or_init(|| writes(walk.c)).get(&index);
        (writes.into_iter().flatten().find(|at| body.contains(at.start)))
            .map_or(Ok(()), |&at| Err((at, "lets only the header of a loop change its variable")))
    });
    if let Some((at, limit)) = checked.err().filter(|_| !is_broken) {
        es2::limit(walk.c, at, limit);
    }
}

/// `Ok(None)` for a constant that only the shader computes.
fn constant(walk: &Walk<'_, '_>, id: ExprId, fault: &'static str) -> Result<Option<f64>, Fault> {
    let c = &walk.c;
    match c.known(id).and_then(|known| Some((known.lanes[0], known.ty.scalar()?))) {
        Some((lane, scalar)) => {
            Ok(Some(if scalar.is_float() { lane.as_float() } else { lane.as_integer(scalar) as f64 }))
        }
        None if c.is_made_of_constants(id) => Ok(None),
        None => Err((c.range(id), fault)),
    }
}

fn counter(
    walk: &mut Walk<'_, '_>,
    start: Option<&tree::Stmt>,
    keyword: TokenRange,
) -> Result<(LocalId, Option<f64>), Fault> {
    let form = "has only `for` loops that declare one number to count with, as in `for (int i = 0; i < 8; i++)`";
    let Some(tree::Stmt { kind: Written::Declaration(declaration), range, .. }) = start else {
        return Err((keyword, form));
    };
    let DeclarationKind::Variables { declarators, .. } = &declaration.kind else { return Err((*range, form)) };
    let locals = declarators
        .iter()
        .filter_map(|it| walk.c.body.locals.binary_search_by_key(&it.name.token, |local| local.token).ok());
    let locals: Vec<LocalId> = locals.map(|index| LocalId(index as u32)).collect();
    // Indexing by them is no second mistake.
    walk.indices.extend(&locals);
    let ([only], &[index]) = (declarators.as_slice(), locals.as_slice()) else { return Err((*range, form)) };
    let is_number = walk.c.body[index].ty.numeric().is_some_and(|it| it.is_scalar() && it.scalar != Scalar::Bool);
    let first = only.initialiser.and_then(|first| walk.checked(first)).filter(|_| is_number).ok_or((*range, form))?;
    Ok((index, constant(walk, first, "needs a loop to start from a constant")?))
}

fn is_index(walk: &Walk<'_, '_>, id: ExprId, index: LocalId) -> bool {
    walk.c.body[id].kind == ExprKind::Local(index)
}

fn test(
    walk: &Walk<'_, '_>,
    index: LocalId,
    condition: &tree::Stmt,
    keyword: TokenRange,
) -> Result<(BinaryOp, Option<f64>), Fault> {
    use BinaryOp::*;
    let form = "needs a loop's condition to compare its variable, on the left, with a constant";
    let Written::Expr(written) = condition.kind else { return Err((keyword, form)) };
    match walk.checked(written).map(|id| &walk.c.body[id].kind) {
        Some(ExprKind::Operation(
            Operation::Binary(op @ (Less | LessEq | Greater | GreaterEq | Eq | NotEq)),
            operands,
        )) if is_index(walk, operands[0], index) => Ok((
            *op,
            constant(walk, operands[1], "needs a constant bound for a loop; loop to the most, and `break` early")?,
        )),
        _ => Err((walk.c.tree[written].range, form)),
    }
}

fn stride(
    walk: &Walk<'_, '_>,
    index: LocalId,
    step: Option<tree::ExprId>,
    keyword: TokenRange,
) -> Result<Option<f64>, Fault> {
    let form = "needs a loop to step its variable with `++` or `--`, or `+=` or `-=` a constant other than 0";
    let step = step.and_then(|step| walk.checked(step)).ok_or((keyword, form))?;
    match walk.c.body[step].kind {
        ExprKind::Assign {
            op: Some(Operation::Binary(op @ (BinaryOp::Add | BinaryOp::Sub))), target, value, ..
        } if is_index(walk, target, index) && constant(walk, value, form)? != Some(0.0) => {
            Ok(constant(walk, value, form)?.map(|size| if op == BinaryOp::Add { size } else { -size }))
        }
        _ => Err((walk.c.range(step), form)),
    }
}

fn rounds(first: f64, op: BinaryOp, bound: f64, stride: f64, is_float: bool) -> f64 {
    let steps = (bound - first) / stride;
    let (starts, approaches) = match op {
        BinaryOp::Less => (first < bound, stride > 0.0),
        BinaryOp::LessEq => (first <= bound, stride > 0.0),
        BinaryOp::Greater => (first > bound, stride < 0.0),
        BinaryOp::GreaterEq => (first >= bound, stride < 0.0),
        // Skia turns a float's `!=` into `<` or `>`.
        BinaryOp::NotEq => (first != bound, steps > 0.0 && (is_float || steps.fract() == 0.0)),
        _ => return f64::from(first == bound),
    };
    match (starts, approaches) {
        (false, _) => 0.0,
        (true, false) => f64::INFINITY,
        (true, true) if matches!(op, BinaryOp::LessEq | BinaryOp::GreaterEq) => steps.floor() + 1.0,
        (true, true) => steps.ceil(),
    }
}

/// For each local, the expressions that write to it.
fn writes(c: &Checker<'_>) -> FxHashMap<LocalId, Vec<TokenRange>> {
    let mut writes: FxHashMap<LocalId, Vec<TokenRange>> = FxHashMap::default();
    for expr in &c.body.exprs {
        let passed = expr.kind.passed().filter(|(_, it)| it.passing.copies_back()).map(|(argument, _)| argument);
        let assigned = if let ExprKind::Assign { target, .. } = expr.kind { Some(target) } else { None };
        for local in passed.chain(assigned).filter_map(|place| c.place(place)?.local) {
            writes.entry(local).or_default().push(expr.range);
        }
    }
    writes
}
