//! Destructuring, for declarations and assignments alike.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::places::Place;
use super::*;
use crate::syntax::nesting::recurse;

#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    /// A `var` assigns to whatever its name refers to. Other declarations initialize.
    Binding {
        pattern: &'a BindingPattern<'a>,
        is_var: bool,
    },
    Assignment(&'a AssignmentTarget<'a>),
    Shorthand(&'a IdentifierReference<'a>),
}

/// A target with its default value, if it has one.
#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub target: Target<'a>,
    pub default: Option<&'a Expression<'a>>,
    pub span: Span,
}

enum PatternKey<'a> {
    Written { key: &'a PropertyKey<'a>, is_computed: bool },
    Shorthand(&'a str),
}

enum Pattern<'a> {
    /// An elision is `None`.
    Array(Vec<Option<Element<'a>>>),
    Object(Vec<(PatternKey<'a>, Element<'a>)>),
}

impl<'a> Element<'a> {
    pub fn plain(target: Target<'a>) -> Self {
        let span = match target {
            Target::Binding { pattern, .. } => pattern.span(),
            Target::Assignment(it) => it.span(),
            Target::Shorthand(it) => it.span,
        };
        Element { target, default: None, span }
    }

    fn of_binding(pattern: &'a BindingPattern<'a>, is_var: bool) -> Self {
        match pattern {
            BindingPattern::AssignmentPattern(it) => {
                let target = Target::Binding { pattern: &it.left, is_var };
                Element { target, default: Some(&it.right), span: it.span }
            }
            _ => Element::plain(Target::Binding { pattern, is_var }),
        }
    }

    fn of_assignment(element: &'a AssignmentTargetMaybeDefault<'a>) -> Self {
        match element {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) => Element {
                target: Target::Assignment(&it.binding),
                default: Some(&it.init),
                span: it.span,
            },
            _ => Element::plain(Target::Assignment(element.to_assignment_target())),
        }
    }

    /// Whether assigning to it can neither throw nor suspend.
    fn is_inert(self) -> bool {
        self.default.is_none()
            && matches!(self.target, Target::Binding { pattern, is_var: false } if pattern.is_binding_identifier())
    }
}

fn assignment_property<'a>(it: &'a AssignmentTargetProperty<'a>) -> (PatternKey<'a>, Element<'a>) {
    match it {
        AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
            let target = Target::Shorthand(&it.binding);
            let element = Element { target, default: it.init.as_ref(), span: it.span };
            (PatternKey::Shorthand(it.binding.name.as_str()), element)
        }
        AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
            let key = PatternKey::Written { key: &it.name, is_computed: it.computed };
            (key, Element::of_assignment(&it.binding))
        }
    }
}

impl<'a> Target<'a> {
    /// The pattern that it is, and that pattern's rest element.
    fn as_pattern(self) -> Option<(Pattern<'a>, Option<Element<'a>>)> {
        let assignment_rest =
            |rest: &'a AssignmentTargetRest<'a>| Element::plain(Target::Assignment(&rest.target));
        Some(match self {
            Target::Binding { pattern: BindingPattern::ArrayPattern(it), is_var } => {
                let element = |pattern| Element::of_binding(pattern, is_var);
                let elements = it.elements.iter().map(|it| it.as_ref().map(element));
                (
                    Pattern::Array(elements.collect()),
                    it.rest.as_ref().map(|it| element(&it.argument)),
                )
            }
            Target::Binding { pattern: BindingPattern::ObjectPattern(it), is_var } => {
                let element = |pattern| Element::of_binding(pattern, is_var);
                let properties = it.properties.iter().map(|it| {
                    (
                        PatternKey::Written { key: &it.key, is_computed: it.computed },
                        element(&it.value),
                    )
                });
                (
                    Pattern::Object(properties.collect()),
                    it.rest.as_ref().map(|it| element(&it.argument)),
                )
            }
            Target::Assignment(AssignmentTarget::ArrayAssignmentTarget(it)) => {
                let elements = it.elements.iter().map(|it| it.as_ref().map(Element::of_assignment));
                (Pattern::Array(elements.collect()), it.rest.as_deref().map(assignment_rest))
            }
            Target::Assignment(AssignmentTarget::ObjectAssignmentTarget(it)) => {
                let properties = it.properties.iter().map(assignment_property);
                (Pattern::Object(properties.collect()), it.rest.as_deref().map(assignment_rest))
            }
            _ => return None,
        })
    }
}

impl<'a> Generator<'a> {
    /// Evaluates a target that is no pattern. It stays valid up to `until`.
    pub(super) fn target_place(&mut self, target: Target<'a>, until: u32) -> Option<Place<'a>> {
        match target {
            Target::Binding { pattern, is_var } => {
                let BindingPattern::BindingIdentifier(it) = pattern else { return None };
                let reference = self.analysis.declared(it);
                Some(match reference.binding {
                    Some(binding) if !is_var => Place::Fresh(binding),
                    _ => Place::Variable(self.resolve(reference, it.span, None)),
                })
            }
            Target::Assignment(it) => Some(self.place(it.as_simple_assignment_target()?, until)),
            Target::Shorthand(it) => Some(Place::Variable(self.variable(it))),
        }
    }

    /// Assigns a value that has been computed. `subject` is where it came from.
    pub(super) fn assign(&mut self, target: Target<'a>, value: Reg, subject: Span) {
        self.with_temps(|this| match this.target_place(target, Element::plain(target).span.end) {
            Some(place) => this.store(place, value),
            None => recurse(|| this.destructure(target, value, subject)),
        });
    }

    /// Assigns the value that `load` fetches, which happens after the target has been evaluated.
    fn assign_element(&mut self, element: Element<'a>, load: impl FnOnce(&mut Self, Reg)) {
        self.with_temps(|this| {
            let place = this.target_place(element.target, element.span.end);
            let fetch = |this: &mut Self, dst| {
                let value = if element.default.is_some() { this.scratch(dst) } else { dst };
                load(this, value);
                this.apply_default(element, value);
                this.copy(dst, value);
            };
            match place {
                Some(place) => this.store_with(place, fetch),
                None => {
                    let value = this.temp();
                    fetch(this, value);
                    this.assign(element.target, value, element.span);
                }
            }
        });
    }

    pub(super) fn apply_default(&mut self, element: Element<'a>, value: Reg) {
        let Some(default) = element.default else { return };
        self.unless(Opcode::JumpIfNotUndefined, value, |this| {
            this.cover_default(element.span, default);
            this.evaluate(default, value);
        });
    }

    fn destructure(&mut self, target: Target<'a>, src: Reg, subject: Span) {
        self.site_of(subject);
        match target.as_pattern().expect("a target is a place or a pattern") {
            (Pattern::Array(elements), rest) => {
                self.destructure_array(&elements, rest, src, subject)
            }
            (Pattern::Object(properties), rest) => {
                self.destructure_object(&properties, rest, src, subject)
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-iteratordestructuringassignmentevaluation>
    fn destructure_array(
        &mut self,
        elements: &[Option<Element<'a>>],
        rest: Option<Element<'a>>,
        src: Reg,
        subject: Span,
    ) {
        let iterator = self.temps(loops::ITERATOR_REGISTERS);
        self.emit(op::IteratorOpen { iterator, src });
        let assign_all = |this: &mut Self| {
            let take = |opcode| {
                move |this: &mut Self, dst| {
                    this.site_of(subject);
                    this.code.emit_as(opcode, op::IteratorTake { dst, iterator });
                }
            };
            for element in elements {
                match *element {
                    Some(element) => this.assign_element(element, take(Opcode::IteratorTake)),
                    None => this.emit(op::IteratorSkip { iterator }),
                }
            }
            if let Some(rest) = rest {
                this.assign_element(rest, take(Opcode::IteratorRest));
            }
        };
        if elements.iter().flatten().chain(&rest).all(|it| it.is_inert()) {
            assign_all(self);
        } else {
            let done = self.code.label();
            let protected = self.protect(assign_all);
            self.code.jump(done);
            self.close_on_exit(protected, iterator, false, subject);
            self.code.bind(done);
        }
        if rest.is_none() {
            self.site_of(subject);
            self.emit(op::IteratorClose { iterator, quiet: Flag::No });
        }
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-propertydestructuringassignmentevaluation>
    fn destructure_object(
        &mut self,
        properties: &[(PatternKey<'a>, Element<'a>)],
        rest: Option<Element<'a>>,
        src: Reg,
        subject: Span,
    ) {
        self.emit(op::CheckDestructurable { src });
        let count = if rest.is_some() { properties.len() } else { 0 };
        let excluded = if count == 0 { src } else { self.temps(count) };
        for (index, (key, element)) in properties.iter().enumerate() {
            self.with_temps(|this| {
                let key = match *key {
                    PatternKey::Written { key, is_computed } => this.property_key(key, is_computed),
                    PatternKey::Shorthand(name) => places::Key::Named(this.constants.str(name)),
                };
                if rest.is_some() {
                    this.load_key(above(excluded, index), key);
                }
                this.assign_element(*element, |this, dst| {
                    this.site(element.span.start, subject);
                    this.get_property(dst, src, key);
                });
            });
        }
        let Some(rest) = rest else { return };
        self.assign_element(rest, |this, dst| {
            let (object, keys) = (this.scratch(dst), this.constants.add(Constant::Keys([].into())));
            this.site(rest.span.start, subject);
            this.emit(op::CreateObject { dst: object, first: src, cache: Cache::default(), keys });
            this.emit(op::CopyProperties { object, src, excluded, count: count as u16 });
            this.copy(dst, object);
        });
    }
}
