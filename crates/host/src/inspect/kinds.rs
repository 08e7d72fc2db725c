//! What each kind of object shows besides its properties.

use isocov_builtins::Date;
use isocov_builtins::binary::DataView;
use isocov_builtins::collection::{Collection, CollectionIterator, Map, Set, Yield};
use isocov_builtins::regexp::RegExp;
use isocov_builtins::weak::{WeakMap, WeakSet};
use isocov_vm::{
    Array, ArrayBuffer, Instance, Intrinsic, JsResult, Namespace, Object, Promise, PromiseState,
    PropertyKey, RootedVec, TypedArray, Value, Vm,
};

use super::layout::{Alignment, closing};
use super::naming::{Names, chain, kind_name, name_of};
use super::{Inspector, error, more, plural};

/// The entries that come before the properties.
#[derive(Clone, Copy)]
pub(super) enum Contents {
    Nothing,
    Array(Array),
    TypedArray(Instance<TypedArray>),
    /// Of a map or a set, or what an iterator over one has left.
    Entries {
        pairs: Array,
        count: usize,
        style: EntryStyle,
    },
    Unknown,
    Promise(Instance<Promise>),
    Buffer(Instance<ArrayBuffer>),
    DataView(Instance<DataView>),
}

#[derive(Clone, Copy)]
pub(super) enum EntryStyle {
    Arrow,
    Yielded(Yield),
}

/// All that can be said of an object without looking at the values in it.
pub(super) struct Outline {
    pub base: Option<String>,
    pub opening: String,
    pub contents: Contents,
    pub keys: RootedVec<PropertyKey>,
}

impl Outline {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && matches!(self.contents, Contents::Nothing)
    }

    pub fn into_empty_text(self) -> String {
        self.base.unwrap_or_else(|| format!("{}{}", self.opening, closing(&self.opening)))
    }
}

impl Contents {
    /// For a list, how its columns are aligned.
    pub fn alignment(self, vm: &Vm, object: Object, entry_count: usize) -> Option<Alignment> {
        let element = |index| match self {
            Contents::TypedArray(view) => view.get_element(vm, index),
            _ => object.dense_element(index),
        };
        let is_numeric =
            |index| element(index).is_some_and(|it| it.is_number() || it.as_bigint().is_some());
        let alignment =
            || if (0..entry_count).all(is_numeric) { Alignment::Right } else { Alignment::Left };
        matches!(self, Contents::Array(_) | Contents::TypedArray(_)).then(alignment)
    }

    fn unless_empty(self, size: usize) -> Contents {
        if size == 0 { Contents::Nothing } else { self }
    }
}

fn is_error(vm: &Vm, object: Object) -> bool {
    let prototype = vm.intrinsic(Intrinsic::ErrorPrototype);
    object.is_error() || chain(vm, object).skip(1).any(|link| link == prototype)
}

impl Inspector {
    /// The keys that are listed as properties. Elements are not among them.
    fn listed_keys(&self, vm: &mut Vm, object: Object) -> JsResult<RootedVec<PropertyKey>> {
        if object.downcast::<Namespace>().is_some() {
            let names = object.own_keys(vm)?.into_iter().filter(|key| !key.is_symbol());
            return Ok(RootedVec::collect(vm, names));
        }
        let keys = if object.as_array().is_some() {
            object.ordinary_named_keys(vm)
        } else {
            object.ordinary_own_keys(vm)
        };
        let is_listed = |key: &PropertyKey| {
            self.options.shows_hidden
                || object.ordinary_get_own_property(vm, *key).is_some_and(|it| it.is_enumerable())
        };
        Ok(RootedVec::collect(vm, keys.into_iter().filter(is_listed)))
    }

    pub(super) fn outline(
        &mut self,
        vm: &mut Vm,
        object: Object,
        names: &Names,
    ) -> JsResult<Outline> {
        let mut keys = self.listed_keys(vm, object)?;
        let base = self.base(vm, object, names, &mut keys)?;
        let (opening, contents) = if base.is_some() {
            ("{".to_owned(), Contents::Nothing)
        } else {
            self.container(vm, object, names)
        };
        Ok(Outline { base, opening, contents, keys })
    }

    /// The text of an object that needs no braces unless it has properties.
    fn base(
        &mut self,
        vm: &mut Vm,
        object: Object,
        names: &Names,
        keys: &mut RootedVec<PropertyKey>,
    ) -> JsResult<Option<String>> {
        let titled = |text: String| {
            if names.is_just(kind_name(object)) {
                text
            } else {
                format!("{} {text}", names.title(object, None))
            }
        };
        let primitive = Value::from(object).unwrapped();
        Ok(Some(if object.is_callable() {
            function(vm, object, names)?
        } else if is_error(vm, object) {
            self.indented(&error::describe(vm, object, names, keys)?)
        } else if let Some(regexp) = object.downcast::<RegExp>() {
            titled(format!("/{}/{}", regexp.source(vm)?.to_text(vm), regexp.flags()))
        } else if let Some(date) = object.downcast::<Date>() {
            titled(date.to_iso_text().unwrap_or_else(|| "Invalid Date".to_owned()))
        } else if !primitive.is_object() {
            self.wrapper(vm, primitive, names)?
        } else {
            return Ok(None);
        }))
    }

    fn wrapper(&mut self, vm: &mut Vm, primitive: Value, names: &Names) -> JsResult<String> {
        let mut kind = primitive.type_of().to_text(vm).replace("int", "Int");
        kind[..1].make_ascii_uppercase();
        let class = match names.constructor.as_deref().unwrap_or("null prototype") {
            same if same == kind => String::new(),
            other => format!(" ({other})"),
        };
        Ok(format!("[{kind}{class}: {}]{}", self.value(vm, primitive)?, names.tag_suffix()))
    }

    /// The opening and the contents of any other object.
    fn container(&self, vm: &Vm, object: Object, names: &Names) -> (String, Contents) {
        let opening = |size, bracket| format!("{} {bracket}", names.title(object, size));
        if let Some(array) = object.as_array() {
            let length = array.length() as usize;
            let opening =
                if names.is_just("Array") { "[".to_owned() } else { opening(Some(length), '[') };
            return (opening, Contents::Array(array).unless_empty(length));
        }
        if let Some(view) = object.downcast::<TypedArray>() {
            let length = view.length().unwrap_or(0);
            return (opening(Some(length), '['), Contents::TypedArray(view).unless_empty(length));
        }
        let map = || self.collection::<Map>(vm, object, EntryStyle::Arrow);
        let set = || self.collection::<Set>(vm, object, EntryStyle::Yielded(Yield::Values));
        if let Some((size, contents)) = map().or_else(set) {
            return (opening(Some(size), '{'), contents);
        }
        if let Some(iterator) =
            self.iterator::<Map>(vm, object).or_else(|| self.iterator::<Set>(vm, object))
        {
            return iterator;
        }
        let is_weak =
            object.downcast::<WeakMap>().is_some() || object.downcast::<WeakSet>().is_some();
        let contents = (is_weak.then_some(Contents::Unknown))
            .or_else(|| object.downcast().map(Contents::Promise))
            .or_else(|| object.downcast().map(Contents::Buffer))
            .or_else(|| object.downcast().map(Contents::DataView));
        let opening = match object.is_arguments() {
            true => "[Arguments] {".to_owned(),
            false if names.is_just("Object") => "{".to_owned(),
            false => opening(None, '{'),
        };
        (opening, contents.unwrap_or(Contents::Nothing))
    }

    /// A snapshot of the entries that will be shown, since showing them may run code.
    fn entries(
        &self,
        vm: &Vm,
        all: impl Iterator<Item = (Value, Value)>,
        count: usize,
        style: EntryStyle,
    ) -> Contents {
        let shown = all.take(self.options.most_items).flat_map(|(key, value)| [key, value]);
        Contents::Entries {
            pairs: Array::from_list(vm, RootedVec::collect(vm, shown)),
            count,
            style,
        }
    }

    fn collection<C: Collection>(
        &self,
        vm: &Vm,
        object: Object,
        style: EntryStyle,
    ) -> Option<(usize, Contents)> {
        let collection = object.downcast::<C>()?;
        let (table, size) = (collection.table(), collection.table().size());
        Some((size, self.entries(vm, table.entries(vm), size, style).unless_empty(size)))
    }

    fn iterator<C: Collection>(&self, vm: &Vm, object: Object) -> Option<(String, Contents)> {
        let iterator = object.downcast::<CollectionIterator<C>>()?;
        let noun = if iterator.yields == Yield::Entries { "Entries" } else { "Iterator" };
        let (count, style) = (iterator.remaining(vm).count(), EntryStyle::Yielded(iterator.yields));
        Some((
            format!("[{} {noun}] {{", C::NAME),
            self.entries(vm, iterator.remaining(vm), count, style),
        ))
    }

    pub(super) fn contents(&mut self, vm: &mut Vm, contents: Contents) -> JsResult<Vec<String>> {
        Ok(match contents {
            Contents::Nothing => Vec::new(),
            Contents::Array(array) => self.elements(vm, array)?,
            Contents::TypedArray(view) => {
                self.items(vm, view.length().unwrap_or(0), |this, vm, index| {
                    this.nested(vm, view.get_element(vm, index).into())
                })?
            }
            Contents::Entries { pairs, count, style } => {
                self.items(vm, count, |this, vm, index| {
                    this.entry(
                        vm,
                        [0, 1].map(|half| pairs.dense_element(2 * index + half).into()),
                        style,
                    )
                })?
            }
            Contents::Unknown => vec!["<items unknown>".to_owned()],
            Contents::Promise(promise) => vec![match promise.state() {
                PromiseState::Pending => "<pending>".to_owned(),
                PromiseState::Fulfilled => self.nested(vm, promise.result())?,
                PromiseState::Rejected => {
                    format!("<rejected> {}", self.nested(vm, promise.result())?)
                }
            }],
            Contents::Buffer(buffer) => {
                vec![self.bytes(vm, buffer), format!("[byteLength]: {}", buffer.byte_length())]
            }
            Contents::DataView(view) => {
                let range = view.byte_range().unwrap_or_default();
                vec![
                    format!("[byteLength]: {}", range.len()),
                    format!("[byteOffset]: {}", range.start),
                    format!("[buffer]: {}", self.nested(vm, view.buffer.into())?),
                ]
            }
        })
    }

    fn items(
        &mut self,
        vm: &mut Vm,
        count: usize,
        item: impl Fn(&mut Self, &mut Vm, usize) -> JsResult<String>,
    ) -> JsResult<Vec<String>> {
        let shown = count.min(self.options.most_items);
        let rest = (shown < count).then(|| Ok(more(count - shown, "item")));
        (0..shown).map(|index| item(self, vm, index)).chain(rest).collect()
    }

    fn entry(
        &mut self,
        vm: &mut Vm,
        [key, value]: [Value; 2],
        style: EntryStyle,
    ) -> JsResult<String> {
        match style {
            EntryStyle::Arrow => {
                Ok(format!("{} => {}", self.nested(vm, key)?, self.nested(vm, value)?))
            }
            EntryStyle::Yielded(Yield::Keys) => self.nested(vm, key),
            EntryStyle::Yielded(Yield::Values) => self.nested(vm, value),
            EntryStyle::Yielded(Yield::Entries) => {
                self.nested(vm, Array::new(vm, &[key, value]).into())
            }
        }
    }

    fn elements(&mut self, vm: &mut Vm, array: Array) -> JsResult<Vec<String>> {
        let (length, mut index) = (array.length(), 0);
        let (mut entries, mut present) = (Vec::new(), None);
        while index < length && entries.len() < self.options.most_items {
            if let Some(element) = array.ordinary_get_own_property(vm, PropertyKey::index(index)) {
                entries.push(self.property_value(vm, element)?);
                index += 1;
                continue;
            }
            let present = present.get_or_insert_with(|| array.element_indices(vm));
            let next = present
                .get(present.partition_point(|&at| at <= index))
                .map_or(length, |&at| at.min(length));
            let holes = (next - std::mem::replace(&mut index, next)) as usize;
            entries.push(format!("<{holes} empty item{}>", plural(holes)));
        }
        entries.extend((index < length).then(|| more((length - index) as usize, "item")));
        Ok(entries)
    }

    fn bytes(&self, vm: &Vm, buffer: Instance<ArrayBuffer>) -> String {
        if buffer.is_detached() {
            return "(detached)".to_owned();
        }
        let bytes = buffer.bytes(vm);
        let (shown, rest) = bytes.split_at(bytes.len().min(self.options.most_items));
        let rest = (!rest.is_empty()).then(|| more(rest.len(), "byte"));
        let words: Vec<_> = shown.iter().map(|byte| format!("{byte:02x}")).chain(rest).collect();
        format!("[Uint8Contents]: <{}>", words.join(" "))
    }
}

fn function(vm: &mut Vm, function: Object, names: &Names) -> JsResult<String> {
    let name = name_of(vm, function)?;
    let constructor = names.constructor.as_deref();
    if function.is_class_constructor() {
        let parent = match function.stored_prototype(vm) {
            Some(parent) => name_of(vm, parent)?,
            None => Some("[null prototype]".to_owned()),
        };
        let heritage = parent.map(|parent| format!(" extends {parent}")).unwrap_or_default();
        let name = name.as_deref().unwrap_or("(anonymous)");
        return Ok(format!("[class {name}{}{heritage}]", names.tag_suffix()));
    }
    let kind = match function.as_closure().map(|it| (it.info().is_async, it.info().is_generator)) {
        Some((true, true)) => "AsyncGeneratorFunction",
        Some((true, false)) => "AsyncFunction",
        Some((false, true)) => "GeneratorFunction",
        _ => "Function",
    };
    let orphan = if constructor.is_none() { " (null prototype)" } else { "" };
    let name = name.map_or_else(|| " (anonymous)".to_owned(), |name| format!(": {name}"));
    let class = constructor.filter(|it| *it != kind).map(|it| format!(" {it}")).unwrap_or_default();
    Ok(format!("[{kind}{orphan}{name}]{class}{}", names.tag_suffix()))
}
