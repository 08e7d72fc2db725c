//! Instructions that make objects, arrays, closures and classes.

use isocov_compiler::bytecode::{Cache, Constant, ConstantId, Flag, MethodKind, Opcode, op};
use isocov_heap::Space;

use super::frame::{Embedded, cached_shape};
use super::{Frame, effects, producers};
use crate::layout::Kind;
use crate::object::storage::LARGEST_ROOM;
use crate::script::Template;
use crate::shape::{Room, Shape};
use crate::{
    Array, Attributes, Closure, Descriptor, Integrity, Intrinsic, JsResult, JsString, Object,
    Property, RootedVec, Value, Vm, atom,
};

/// Makes the object without a cached shape, and caches one if all of its properties fit inline.
#[cold]
fn create_object(vm: &Vm, frame: Frame, op: op::CreateObject) -> Object {
    let vector = frame.vector();
    let Constant::Keys(keys) = vector.constant(op.keys) else { panic!("the constant lists keys") };
    let room = if keys.is_empty() { 4 } else { keys.len().min(LARGEST_ROOM) };
    let root = Shape::root(
        vm,
        Some(vm.intrinsic(Intrinsic::ObjectPrototype)),
        Kind::Object,
        Room::Fixed(room as u8),
    );
    let object = Object::with_shape(vm, Space::Young, root, &[]);
    for (key, &value) in keys.iter().zip(frame.run(op.first, keys.len())) {
        object.add(vm, vector.key(*key), Property::data(value, Attributes::ALL));
    }
    if keys.len() <= room && !object.shape(vm).has(crate::shape::Flags::OWNED) {
        let cache = Cache { state: keys.len() as u16, shape: object.shape_id(), handler: 0 };
        vm.stack.position().1.unsaved().rewrite(Opcode::CreateObject, cache);
    }
    object
}

/// <https://tc39.es/ecma262/#sec-gettemplateobject>
fn template_object(vm: &mut Vm, frame: Frame, id: ConstantId) -> JsResult<Object> {
    let vector = frame.vector();
    let (script, site) = (vector.template.script, (vector.template.function, id.0));
    if let Some(&existing) = script.template_objects.borrow().get(&site) {
        return Ok(existing);
    }
    let Constant::Template(parts) = vector.constant(id) else {
        panic!("the constant is a template")
    };
    let string = |text: &isocov_compiler::Text| JsString::new(vm, text.into());
    let raw = Array::from_list(
        vm,
        RootedVec::collect(vm, parts.iter().map(|part| string(&part.raw).into())),
    );
    let cooked =
        RootedVec::collect(vm, parts.iter().map(|part| part.cooked.as_ref().map(string).into()));
    let template = *Array::from_list(vm, cooked);
    template.add(vm, atom::RAW, Property::data(raw, Attributes::NONE));
    raw.set_integrity(vm, Integrity::Frozen)?;
    template.set_integrity(vm, Integrity::Frozen)?;
    script.template_objects.borrow_mut(vm).insert(site, template);
    Ok(template)
}

/// <https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation>
fn create_class(vm: &mut Vm, constructor: Object, parent: Value) -> JsResult<Object> {
    let inherited = if parent.is_hole() {
        Some(vm.intrinsic(Intrinsic::ObjectPrototype))
    } else if parent.is_null() {
        None
    } else {
        let not_a_class = || {
            format!(
                "Class extends value {} is not a constructor or null",
                parent.describe_plainly(vm)
            )
        };
        let parent = parent.as_constructor().ok_or_else(|| vm.type_error(not_a_class()))?;
        let inherited = parent.get(vm, atom::PROTOTYPE)?;
        if !inherited.is_object() && !inherited.is_null() {
            let found = inherited.describe_plainly(vm);
            return Err(vm.type_error(format!(
                "Class extends value does not have valid prototype property {found}"
            )));
        }
        constructor
            .set_shape(vm, Shape::root(vm, Some(parent), Kind::ClassConstructor, Room::Fixed(0)));
        inherited.as_object()
    };
    constructor.furnish(vm);
    let prototype = Object::with_capacity(vm, inherited, 0);
    prototype.watch(vm);
    prototype.add(vm, atom::CONSTRUCTOR, Property::data(constructor, Attributes::HIDDEN));
    constructor.add(vm, atom::PROTOTYPE, Property::data(prototype, Attributes::NONE));
    Ok(prototype)
}

fn define_method(vm: &mut Vm, frame: Frame, op: op::DefineMethod) -> JsResult<()> {
    let (key, function) = (frame.get(op.key).to_property_key(vm)?, frame.get(op.src));
    let enumerable = Some({ op.enumerable } == Flag::Yes);
    let common = Descriptor { enumerable, configurable: Some(true), ..Descriptor::default() };
    let descriptor = match op.kind {
        MethodKind::Method => Descriptor { value: Some(function), writable: Some(true), ..common },
        MethodKind::Getter => Descriptor { get: Some(function.as_object()), ..common },
        MethodKind::Setter => Descriptor { set: Some(function.as_object()), ..common },
    };
    frame.get(op.object).to_object(vm)?.define(vm, key, descriptor)
}

fn literal_array(value: Value) -> Array {
    value.as_array().expect("the register holds the array being built")
}

producers! { |op, vm, frame|
    CreateObject {
        slow: Ok(match cached_shape(vm, op.cache) {
            Some(shape) => Object::with_shape(vm, Space::Young, shape, frame.run(op.first, op.cache.state.into())),
            None => create_object(vm, frame, op),
        });
    }
    CreateArray {
        slow: {
            let values = frame.run(op.first, op.count.into());
            let elements = crate::Values::new(vm, values, values.len());
            Ok(Array::with_shape(vm, frame.realm().array_shape(vm), elements, op.count.into(), &[]))
        };
    }
    CreateClosure { slow: Ok(Closure::new(vm, Template::from_code(op.function.0), frame.get(op.scope))); }
    CreateRegExp { slow: (vm.library.create_regexp)(vm, frame.vector().string(op.pattern), frame.vector().string(op.flags)); }
    GetTemplate { slow: template_object(vm, frame, op.template); }
}

effects! { |op, vm, frame|
    ArrayPush {
        slow: {
            literal_array(frame.get(op.array)).push(vm, frame.get(op.src));
            Ok(())
        };
    }
    ArraySpread { slow: literal_array(frame.get(op.array)).spread(vm, frame.get(op.src)); }
    CopyProperties {
        slow: {
            let mut excluded = RootedVec::new();
            for key in frame.run(op.excluded, op.count.into()) {
                let key = key.to_property_key(vm)?;
                excluded.push(vm, key);
            }
            frame.get(op.object).to_object(vm)?.copy_data_properties(vm, frame.get(op.src), &excluded)
        };
    }
    SetLiteralPrototype {
        slow: {
            let prototype = frame.get(op.src);
            if prototype.is_object() || prototype.is_null() {
                frame.get(op.object).to_object(vm)?.ordinary_set_prototype_of(vm, prototype.as_object());
            }
            Ok(())
        };
    }
    DefineMethod { slow: define_method(vm, frame, op); }
    SetFunctionName {
        slow: {
            let prefix = match op.kind {
                MethodKind::Method => "",
                MethodKind::Getter => "get ",
                MethodKind::Setter => "set ",
            };
            let name = frame.get(op.key).to_property_key(vm)?.function_name(vm, prefix)?;
            frame.get(op.function).to_object(vm)?.init_property(vm, atom::NAME, Property::data(name, Attributes::CONFIGURABLE));
            Ok(())
        };
    }
    CreateClass {
        slow: {
            let prototype = create_class(vm, frame.get(op.constructor).to_object(vm)?, frame.get(op.parent))?;
            frame.set(op.prototype, prototype);
            Ok(())
        };
    }
}

impl Array {
    fn spread(self, vm: &mut Vm, iterable: Value) -> JsResult<()> {
        let source = iterable.as_plainly_iterable(vm).and_then(Object::as_array);
        if let Some(values) = source.as_ref().and_then(|source| source.dense(vm)) {
            vm.check_room(values.len() * size_of::<Value>())?;
            self.reserve_elements(vm, self.length() as usize + values.len());
            values.iter().for_each(|value| self.push(vm, value.get().present().into()));
            return Ok(());
        }
        vm.iterate(iterable, |vm, value| {
            self.push(vm, value);
            Ok(())
        })
    }
}
