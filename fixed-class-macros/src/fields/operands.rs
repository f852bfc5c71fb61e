//! Evaluates operands before a slot is borrowed mutably.
//!
//! For a field, `self.items.push(self.items.len())` compiles because the receiver is a two-phase
//! borrow. `IndexMut` and `DerefMut` have none, so the argument moves into a variable.

use proc_macro2::Ident;
use quote::{ToTokens, format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{
    Attribute, BinOp, Expr, ExprCast, ExprField, ExprGroup, ExprParen, ExprUnary, Member,
    parse_quote, parse_quote_spanned,
};

use super::lower::{Lowering, get_variable};
use super::usage::Usage;
use crate::support::make_generated_span;

/// Rewrites `receiver.call(a, b)` to `match (a, b) { (x, y) => receiver.call(x, y) }` if `b` uses
/// what the receiver borrows, and likewise for assignments. Temporaries live as long as before.
pub fn hoist_conflicting_operands(lowering: &Lowering<'_>, expr: &mut Expr) {
    let Some((root, mut operands)) = list_operands(lowering, expr) else {
        return;
    };
    let is_conflict = |operand: &&mut Expr| {
        let usage = lowering.scan(operand);
        match &root {
            Root::Parameter => !usage.fields.is_empty(),
            Root::Slot(name) => usage.is_whole || usage.fields.contains(name),
        }
    };
    let is_movable = |operand: &&mut Expr| !matches!(operand, Expr::Closure(_) | Expr::Lit(_));
    let Some(last_index) = operands
        .iter()
        .rposition(|operand| is_movable(operand) && is_conflict(operand))
    else {
        return;
    };
    // Moving a variable would lose its implicit reborrow, so it stays unless its value may change.
    let is_stable_variable = |index: usize| {
        let later_operands = &operands[index + 1..=last_index];
        let is_unused = |variable| !Usage::scan(quote!(#(#later_operands)*), variable).is_used();
        index < last_index && get_root_variable(operands[index]).is_some_and(is_unused)
    };
    let indices = (0..=last_index)
        .filter(|&index| is_movable(&operands[index]) && !is_stable_variable(index));
    let indices = Vec::from_iter(indices);
    // A call of the class's own method needs no hoisting, so that must not break it.
    let is_fragile =
        |&index: &usize| !is_conflict(&operands[index]) && needs_expected_type(operands[index]);
    if matches!(root, Root::Parameter) && indices.iter().any(is_fragile) {
        return;
    }
    let hoisted = indices
        .into_iter()
        .map(|index| replace_with_variable(operands[index], index));
    let (names, mut values): (Vec<_>, Vec<_>) = hoisted.unzip();
    let mut patterns = Vec::from_iter(names.iter().map(ToTokens::to_token_stream));
    // A receiver that is passed by value is read before the arguments, so they must not change it.
    if let (Root::Slot(name), Expr::MethodCall(call)) = (&root, &*expr)
        && let Some(slot) = find_slot_expression(&call.receiver)
        && (std::ptr::eq(slot, &*call.receiver)
            || values.iter().any(|value| lowering.scan(value).is_whole))
    {
        values.insert(0, parse_quote_spanned!(name.span()=> &#slot));
        patterns.insert(0, quote!(_));
    }
    // A `cfg` on the statement must stay in front of it.
    let split_attributes =
        |input: ParseStream<'_>| Ok((input.call(Attribute::parse_outer)?, input.parse::<Expr>()?));
    let (attrs, original) = split_attributes
        .parse2(expr.to_token_stream())
        .expect("it is an expression");
    let span = make_generated_span(original.span());
    // The parentheses keep a statement that starts with it from ending after the `match`.
    *expr = parse_quote_spanned!(span=> #(#attrs)* (match (#(#values,)*) { (#(#patterns,)*) => #original }));
}

/// Returns a variable and its value, and makes `operand` read from it.
pub fn replace_with_variable(operand: &mut Expr, index: usize) -> (Ident, Expr) {
    // `name.0` has two ends, so an error about it can cover the whole operand.
    let last_span = operand.to_token_stream().into_iter().last().span();
    let name = format_ident!("__operand{index}", span = operand.span());
    let value = std::mem::replace(operand, parse_quote_spanned!(last_span=> #name.0));
    (name, parse_quote!((#value,)))
}

/// What a place expression borrows.
enum Root {
    Parameter,
    Slot(Ident),
}

/// If `expr` may borrow from the parameter mutably, returns its operands in their order of evaluation.
fn list_operands<'a>(
    lowering: &Lowering<'_>,
    expr: &'a mut Expr,
) -> Option<(Root, Vec<&'a mut Expr>)> {
    let mut operands = Vec::new();
    let root = match expr {
        Expr::MethodCall(call) => {
            let root = find_root(lowering, &mut call.receiver, &mut operands)?;
            call.args
                .iter_mut()
                .for_each(|argument| push_operand(argument, &mut operands));
            root
        }
        // The order of the two sides depends on their types, so at most one may have an effect.
        Expr::Binary(binary)
            if is_compound_assignment(binary.op)
                && !(has_effect(&binary.left) && has_effect(&binary.right)) =>
        {
            operands.push(&mut *binary.right);
            find_root(lowering, &mut binary.left, &mut operands)?
        }
        // The value is evaluated first in any case, so only an index can conflict.
        Expr::Assign(assignment) if lowering.scan(&assignment.left).fields.len() > 1 => {
            push_operand(&mut assignment.right, &mut operands);
            find_root(lowering, &mut assignment.left, &mut operands)?
        }
        _ => return None,
    };
    Some((root, operands))
}

/// A constructor such as `Some` has no effect and stays in position, where its arguments can be coerced.
fn push_operand<'a>(operand: &'a mut Expr, operands: &mut Vec<&'a mut Expr>) {
    let is_constructor = |function| {
        get_variable(function)
            .is_some_and(|name: &Ident| ["Some", "Ok", "Err"].iter().any(|known| name == known))
    };
    if !matches!(&*operand, Expr::Call(call) if is_constructor(&call.func)) {
        operands.push(operand);
    } else if let Expr::Call(call) = operand {
        call.args
            .iter_mut()
            .for_each(|argument| push_operand(argument, operands));
    }
}

/// Follows the fields and indices of `place` to the parameter, and appends the indices to `operands`.
fn find_root<'a>(
    lowering: &Lowering<'_>,
    place: &'a mut Expr,
    operands: &mut Vec<&'a mut Expr>,
) -> Option<Root> {
    match place {
        Expr::Field(field) => match (
            find_root(lowering, &mut field.base, operands)?,
            &field.member,
        ) {
            (Root::Parameter, Member::Named(name)) => Some(Root::Slot(name.clone())),
            (root, _) => Some(root),
        },
        Expr::Index(index) => {
            let root = find_root(lowering, &mut index.expr, operands)?;
            operands.push(&mut index.index);
            Some(root)
        }
        Expr::Paren(paren) => find_root(lowering, &mut paren.expr, operands),
        _ => lowering.is_parameter(place).then_some(Root::Parameter),
    }
}

/// Returns the `variable.x` at which `place` starts.
pub fn find_slot_expression(place: &Expr) -> Option<&Expr> {
    match place {
        Expr::Field(field) => find_slot_expression(&field.base).or(Some(place)),
        Expr::Index(index) => find_slot_expression(&index.expr),
        Expr::Paren(paren) => find_slot_expression(&paren.expr),
        _ => None,
    }
}

/// Whether `operand` may depend on a reborrow, a coercion or inference from the parameter's type.
fn needs_expected_type(operand: &Expr) -> bool {
    use Expr::{Array, Block, If, Macro, Match, Reference};
    get_root_variable(operand).is_some()
        || matches!(
            operand,
            Array(_) | Block(_) | If(_) | Macro(_) | Match(_) | Reference(_)
        )
}

/// Whether `expr` may do more than read variables and compute with them.
fn has_effect(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => false,
        Expr::Binary(binary) => {
            is_compound_assignment(binary.op)
                || has_effect(&binary.left)
                || has_effect(&binary.right)
        }
        Expr::Index(index) => has_effect(&index.expr) || has_effect(&index.index),
        Expr::Cast(ExprCast { expr: inner, .. })
        | Expr::Field(ExprField { base: inner, .. })
        | Expr::Group(ExprGroup { expr: inner, .. })
        | Expr::Paren(ExprParen { expr: inner, .. })
        | Expr::Unary(ExprUnary { expr: inner, .. }) => has_effect(inner),
        _ => true,
    }
}

/// Returns `a` for `a` and for `a.b.c`.
fn get_root_variable(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Field(field) => get_root_variable(&field.base),
        _ => get_variable(expr),
    }
}

fn is_compound_assignment(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(
        operator,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}
