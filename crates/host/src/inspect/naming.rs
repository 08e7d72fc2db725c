//! What an object is called: its constructor and its tag.

use isocov_vm::{JsResult, Object, TypedArray, Value, Vm, atom};

use super::behind_proxies;

pub struct Names {
    /// `None` if it has no prototype.
    pub constructor: Option<String>,
    /// `Symbol.toStringTag`, unless it would show anyway.
    pub tag: Option<String>,
}

/// The `name` of a function, unless it is empty.
pub fn name_of(vm: &mut Vm, function: Object) -> JsResult<Option<String>> {
    let name = function.get(vm, atom::NAME)?.as_string();
    Ok(name.filter(|name| !name.is_empty()).map(|name| name.to_text(vm)))
}

/// The object and its prototypes.
pub fn chain(vm: &Vm, object: Object) -> impl Iterator<Item = Object> {
    // Through a proxy, a chain can be a loop.
    const LONGEST: usize = 10_000;
    let next = |link: &Object| behind_proxies(link.stored_prototype(vm)?);
    std::iter::successors(Some(object), next).take(LONGEST)
}

/// The name of the nearest `constructor` of which the object is an instance.
fn named_constructor(vm: &Vm, object: Object) -> Option<String> {
    chain(vm, object).find_map(|link| {
        let own = link.ordinary_get_own_property(vm, atom::CONSTRUCTOR)?;
        let constructor = own.value()?.as_callable()?;
        let prototype = constructor.peek(vm, atom::PROTOTYPE)?.as_object()?;
        let name = constructor.peek(vm, atom::NAME)?.as_string().filter(|name| !name.is_empty())?;
        chain(vm, object).skip(1).any(|link| link == prototype).then(|| name.to_text(vm))
    })
}

/// Without a constructor, an object is described by up to `levels` of its prototypes.
fn constructor_of(vm: &Vm, object: Object, levels: usize) -> Option<String> {
    named_constructor(vm, object).or_else(|| {
        let prototype = chain(vm, object).nth(1)?;
        let orphan = || Names { constructor: None, tag: None }.title(prototype, None);
        let inherited = match levels {
            0 => "Complex prototype".to_owned(),
            _ => constructor_of(vm, prototype, levels - 1).unwrap_or_else(orphan),
        };
        Some(format!("{} <{inherited}>", kind_name(object)))
    })
}

/// What it is, whatever its prototype says.
pub fn kind_name(object: Object) -> &'static str {
    match object.downcast::<TypedArray>() {
        Some(view) => view.element.array_name(),
        None if object.as_array().is_some() => "Array",
        None if object.is_callable() => "Function",
        None if object.is_error() => "Error",
        None => object.class_name().unwrap_or("Object"),
    }
}

impl Names {
    pub fn of(vm: &mut Vm, object: Object) -> JsResult<Names> {
        let constructor = constructor_of(vm, object, 3);
        let own = object.ordinary_get_own_property(vm, atom::SYMBOL_TO_STRING_TAG);
        let is_listed = own.is_some_and(|property| property.is_enumerable());
        let tag = object.get(vm, atom::SYMBOL_TO_STRING_TAG);
        let tag = vm.catch(tag)?.ok().and_then(Value::as_string).map(|tag| tag.to_text(vm));
        let tag =
            tag.filter(|tag| !is_listed && !tag.is_empty() && Some(tag) != constructor.as_ref());
        Ok(Names { constructor, tag })
    }

    /// The tag in brackets after a space, or nothing.
    pub fn tag_suffix(&self) -> String {
        self.tag.as_ref().map(|tag| format!(" [{tag}]")).unwrap_or_default()
    }

    /// Such as `Map(2)`, `Point [Tag]` or `[Object: null prototype]`.
    pub fn title(&self, object: Object, size: Option<usize>) -> String {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        let kind = kind_name(object);
        match &self.constructor {
            Some(constructor) => format!("{constructor}{size}{}", self.tag_suffix()),
            None if self.tag.as_deref() == Some(kind) => format!("[{kind}{size}: null prototype]"),
            None => format!("[{kind}{size}: null prototype]{}", self.tag_suffix()),
        }
    }

    /// Whether the title would say no more than `name`.
    pub fn is_just(&self, name: &str) -> bool {
        self.constructor.as_deref() == Some(name) && self.tag.is_none()
    }

    /// What stands for an object that lies too deep to be opened.
    pub fn abbreviation(&self, object: Object) -> String {
        let title = self.title(object, None);
        if self.constructor.is_some() { format!("[{title}]") } else { title }
    }
}
