//! Rewrites the field expressions of one parameter.
//!
//! A *guard* locates some slots once, and the accesses in its *region* use the result. Only a use of
//! the whole parameter can migrate the instance, so a region ends there. Regions start at the
//! beginning of the function, and at each later loop.

use std::mem::replace;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Arm, Block, Expr, ExprField, ExprForLoop, Item, Local, Macro, Member, Pat, Stmt, parse_quote,
};

use super::usage::Usage;
use super::{Parameter, operands};
use crate::support::{get_unraw_name, make_generated_span, make_local_ident};

pub struct Lowering<'a> {
    pub parameter: &'a Parameter,
    pub private: &'a TokenStream,
    /// A local variable has the parameter's name.
    pub is_shadowed: bool,
    can_use_guards: bool,
    /// The current region, unless it has ended.
    region: Option<Region>,
    /// The slots of the function's first region, once it has ended.
    entry_slots: Vec<Ident>,
    /// Some access is not in the function's first region.
    has_later_access: bool,
}

#[derive(Default)]
struct Region {
    slots: Vec<Ident>,
    /// The current expression is known not to use the whole parameter.
    is_scanned: bool,
}

pub fn lower_parameter(body: &mut Block, parameter: &Parameter, private: &TokenStream) {
    let usage = Usage::scan(body.to_token_stream(), &parameter.name);
    let can_use_guards = !(parameter.is_assignable && !parameter.is_owner
        || usage.is_conditional
        || usage.has_reference_pattern && !parameter.is_exclusive);
    let mut lowering = Lowering {
        parameter,
        private,
        is_shadowed: false,
        can_use_guards,
        region: can_use_guards.then(Region::default),
        has_later_access: false,
        entry_slots: Vec::new(),
    };
    lowering.visit_block_mut(body);
    lowering.end_region();
    let prologue = lowering.expand_prologue();
    body.stmts.insert(0, Stmt::Item(Item::Verbatim(prologue)));
}

/// Returns the identifier that `expr` consists of.
pub fn get_variable(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Group(group) => get_variable(&group.expr),
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// Returns the operand to which `expr` may create a reference.
fn get_borrowed_operand(expr: &mut Expr) -> Option<&mut Expr> {
    match expr {
        Expr::Reference(reference) => Some(&mut reference.expr),
        Expr::MethodCall(call) => Some(&mut call.receiver),
        Expr::Call(call) => Some(&mut call.func),
        _ => None,
    }
}

impl Lowering<'_> {
    /// The variable with the location of the region's slot at `index`.
    fn make_location_name(&self, index: usize) -> Ident {
        let parameter = get_unraw_name(&self.parameter.name);
        make_local_ident(&format!("__location{index}_{parameter}"))
    }

    /// Returns a reference whose type identifies the slot `field` of `base`, if that is visible.
    fn expand_slot_name(&self, base: &Ident, field: &Ident) -> TokenStream {
        let (private, span) = (self.private, make_generated_span(field.span()));
        quote_spanned!(span=> &(*#private::get_markers(&#base.instance)).#field.get_chain(&#base.instance).#field)
    }

    /// Returns the statement that binds the locations of `slots`, if there are any.
    fn expand_guard(&self, slots: &[Ident], migrates: bool) -> Option<TokenStream> {
        let (private, name, count) = (self.private, &self.parameter.name, slots.len());
        let (mut pattern, mut list) = (quote!(()), quote!(()));
        for (index, slot) in slots.iter().enumerate().rev() {
            let (location, slot) = (
                self.make_location_name(index),
                self.expand_slot_name(name, slot),
            );
            (pattern, list) = (quote!((#location, #pattern)), quote!((#slot, #list)));
        }
        let call = match (self.parameter.is_exclusive, migrates) {
            (true, false) => quote!(locate_exclusive(&#name.instance, #list)),
            (true, true) => quote!(migrate_and_locate(&#name.instance, &#name.slots, #list)),
            (false, _) => quote!(locate_shared(&#name.instance, &#name.slots, #list)),
        };
        (count > 0).then(|| quote!(let #pattern = #private::FieldGuard::<#count>::#call;))
    }

    fn expand_migration(&self) -> TokenStream {
        let (private, name) = (self.private, &self.parameter.name);
        quote!(#private::migrate_if_outdated(&#name.instance, &#name.slots);)
    }

    /// An exclusive parameter is migrated on entry. The guard can do that if it covers every access.
    fn expand_prologue(&self) -> TokenStream {
        let is_exclusive = self.parameter.is_exclusive;
        let migration = (is_exclusive && self.has_later_access).then(|| self.expand_migration());
        let guard = self.expand_guard(&self.entry_slots, is_exclusive && !self.has_later_access);
        let (private, name) = (self.private, &self.parameter.name);
        let argument = quote_spanned!(name.span()=> &*#name);
        quote!(#private::check_class_reference(#argument); #migration #guard)
    }

    /// Returns the place expression for `base.field`, where `base` is the parameter.
    pub fn expand_access(
        &mut self,
        base: &Ident,
        dot: &impl ToTokens,
        field: &Ident,
    ) -> TokenStream {
        let (private, span) = (self.private, make_generated_span(field.span()));
        let slots = Ident::new("slots", dot.span());
        let holder = quote_spanned!(span=> &#base.instance);
        let access = if let Some(Region { slots, .. }) = &mut self.region {
            let index = slots
                .iter()
                .position(|slot| slot == field)
                .unwrap_or_else(|| {
                    slots.push(field.clone());
                    slots.len() - 1
                });
            let location = self.make_location_name(index);
            quote_spanned!(span=> #location.get_access(#holder))
        } else {
            self.has_later_access = true;
            let slot = self.expand_slot_name(base, field);
            match self.parameter.is_exclusive {
                true => quote_spanned!(span=> #private::access_exclusive(#holder, #slot)),
                false => {
                    quote_spanned!(span=> #private::access_shared(#holder, &#base.slots, #slot))
                }
            }
        };
        quote_spanned!(field.span()=> #base #dot #slots #dot #field[#access].value)
    }

    pub fn is_parameter(&self, expr: &Expr) -> bool {
        !self.is_shadowed && get_variable(expr).is_some_and(|name| self.parameter.has_name(name))
    }

    /// Whether writing `place` makes an exclusive parameter refer to another instance.
    fn is_reassigned_by(&self, place: &Expr) -> bool {
        match place {
            Expr::Tuple(tuple) => tuple
                .elems
                .iter()
                .any(|element| self.is_reassigned_by(element)),
            _ => {
                self.parameter.is_exclusive
                    && self.parameter.is_assignable
                    && self.is_parameter(place)
            }
        }
    }

    pub fn scan(&self, code: &impl ToTokens) -> Usage {
        Usage::scan(code.to_token_stream(), &self.parameter.name)
    }

    /// Only the function's first region can end before its scope does.
    fn end_region(&mut self) {
        if let Some(region) = self.region.take() {
            self.entry_slots = region.slots;
        }
    }

    fn end_region_if_whole(&mut self, code: &impl ToTokens) {
        if self
            .region
            .as_ref()
            .is_some_and(|region| !region.is_scanned)
            && self.scan(code).is_whole
        {
            self.end_region();
        }
    }

    /// Runs `visit` on code that may run at another time than its position suggests, or never.
    pub fn visit_without_region(&mut self, visit: impl FnOnce(&mut Self)) {
        let region = self.region.take();
        visit(self);
        self.region = region;
    }

    fn visit_in_scope(&mut self, visit: impl FnOnce(&mut Self)) {
        let was_shadowed = self.is_shadowed;
        visit(self);
        self.is_shadowed = was_shadowed;
    }

    /// A reference to the whole parameter from before a loop can migrate the instance within it. A
    /// write can follow that only on a path that leaves the loop, and must then find the new value.
    fn can_guard_loop(&self, expr: &Expr) -> bool {
        let usage = match expr {
            _ if !self.can_use_guards || self.is_shadowed => return false,
            Expr::ForLoop(ExprForLoop { pat, body, .. }) => self.scan(&quote!(#pat #body)),
            Expr::Loop(_) | Expr::While(_) => self.scan(expr),
            _ => return false,
        };
        !(usage.fields.is_empty()
            || usage.is_whole
            || usage.has_jump && self.parameter.is_exclusive)
    }

    fn lower_guarded_loop(&mut self, expr: &mut Expr) {
        // The iterator may use the whole parameter, so it is evaluated before the guard.
        let iterator = match expr {
            Expr::ForLoop(for_loop) => {
                let (name, mut value) = operands::replace_with_variable(&mut for_loop.expr, 0);
                self.visit_expr_mut(&mut value);
                Some((name, value))
            }
            _ => None,
        };
        self.region = Some(Region {
            slots: Vec::new(),
            is_scanned: true,
        });
        self.lower_expr(expr);
        let region = self
            .region
            .take()
            .expect("a scanned expression ends no region");
        self.has_later_access = true;
        let guard = self.expand_guard(&region.slots, false);
        // The passes for later parameters must see the loop's body.
        *expr = match iterator {
            Some((name, value)) => parse_quote!(match #value { #name => { #guard #expr } }),
            None => parse_quote!({ #guard #expr }),
        };
    }

    fn lower_expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Field(ExprField {
                attrs,
                base,
                dot_token,
                member: Member::Named(field),
            }) if self.is_parameter(base) => {
                let base = get_variable(base).expect("the parameter is a variable");
                let access = self.expand_access(base, dot_token, field);
                *expr = Expr::Verbatim(quote!(#(#attrs)* #access));
            }
            Expr::Assign(assignment) if self.is_reassigned_by(&assignment.left) => {
                visit_mut::visit_expr_assign_mut(self, assignment);
                let migration = self.expand_migration();
                *expr = parse_quote!({ #expr; #migration });
            }
            Expr::Reference(reference)
                if reference.mutability.is_some()
                    && !self.parameter.is_owner
                    && self.is_reassigned_by(&reference.expr) =>
            {
                let message = "with field syntax, a `mut` parameter can be replaced only by an assignment; write `a = b` or `(a, b) = (b, a)`";
                *expr = Expr::Verbatim(
                    syn::Error::new_spanned(reference, message).into_compile_error(),
                );
            }
            Expr::Closure(_) | Expr::Async(_) => self.visit_in_scope(|this| {
                this.visit_without_region(|this| visit_mut::visit_expr_mut(this, expr));
            }),
            Expr::If(branch) => {
                self.visit_in_scope(|this| {
                    this.visit_expr_mut(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                if let Some((_, else_branch)) = &mut branch.else_branch {
                    self.visit_expr_mut(else_branch);
                }
            }
            Expr::Let(binding) => {
                self.visit_expr_mut(&mut binding.expr);
                self.visit_pat_mut(&mut binding.pat);
            }
            Expr::ForLoop(for_loop) => self.visit_in_scope(|this| {
                this.visit_expr_mut(&mut for_loop.expr);
                this.visit_pat_mut(&mut for_loop.pat);
                this.visit_block_mut(&mut for_loop.body);
            }),
            Expr::While(_) => self.visit_in_scope(|this| visit_mut::visit_expr_mut(this, expr)),
            _ if self.parameter.is_exclusive => {
                operands::hoist_conflicting_operands(self, expr);
                visit_mut::visit_expr_mut(self, expr);
            }
            // Another alias can migrate a shared instance at any time. A reference can write to a `Cell`,
            // so it must be to the newest value.
            _ => {
                let mut place = get_borrowed_operand(expr)
                    .filter(|place| operands::find_slot_expression(place).is_some())
                    .map(|place| replace(place, Expr::PLACEHOLDER));
                self.visit_without_region(|this| {
                    place
                        .iter_mut()
                        .for_each(|place| this.visit_expr_mut(place))
                });
                visit_mut::visit_expr_mut(self, expr);
                if let (Some(place), Some(target)) = (place, get_borrowed_operand(expr)) {
                    *target = place;
                }
            }
        }
    }
}

impl VisitMut for Lowering<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        // The parts of these run in the order in which they are written.
        let is_sequential = matches!(
            expr,
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) | Expr::Unsafe(_)
        );
        if !is_sequential {
            self.end_region_if_whole(expr);
        }
        if self.region.is_none() && self.can_guard_loop(expr) {
            return self.lower_guarded_loop(expr);
        }
        match &mut self.region {
            Some(region) if !is_sequential && !region.is_scanned => {
                region.is_scanned = true;
                self.lower_expr(expr);
                self.region
                    .as_mut()
                    .expect("a scanned expression ends no region")
                    .is_scanned = false;
            }
            _ => self.lower_expr(expr),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.visit_in_scope(|this| visit_mut::visit_block_mut(this, block));
    }

    fn visit_arm_mut(&mut self, arm: &mut Arm) {
        self.visit_in_scope(|this| visit_mut::visit_arm_mut(this, arm));
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        if let Some(init) = &mut local.init {
            self.visit_local_init_mut(init);
        }
        self.visit_pat_mut(&mut local.pat);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Ident(binding) = pattern {
            self.is_shadowed |= self.parameter.has_name(&binding.ident);
        }
        visit_mut::visit_pat_mut(self, pattern);
    }

    fn visit_macro_mut(&mut self, invocation: &mut Macro) {
        self.end_region_if_whole(invocation);
        self.visit_without_region(|this| this.lower_macro_arguments(invocation));
    }

    /// Of the nested items, only a macro can refer to the parameter.
    fn visit_item_mut(&mut self, item: &mut Item) {
        if matches!(item, Item::Macro(_)) {
            visit_mut::visit_item_mut(self, item);
        }
    }
}
