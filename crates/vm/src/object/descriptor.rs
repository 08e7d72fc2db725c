//! Properties as the specification describes them.

use crate::layout::object::Accessor;
use crate::{JsResult, Object, Value, Vm, atom};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 2;
        const CONFIGURABLE = 4;
        /// The slot holds a getter and a setter.
        const ACCESSOR = 8;
        /// The slot holds the index of a global that has not been created yet.
        const DEFERRED = 16;

        const NONE = 0;
        /// What assignment creates.
        const ALL = 1 | 2 | 4;
        /// What built-in methods have.
        const HIDDEN = 1 | 4;
    }
}

/// A property that exists.
#[derive(Clone, Copy)]
pub struct Property {
    /// The value, or the getter and setter.
    pub(crate) stored: Value,
    pub attributes: Attributes,
}

impl Property {
    #[inline]
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Self {
        Property { stored: value.into(), attributes }
    }

    pub fn accessor(
        vm: &Vm,
        get: Option<Object>,
        set: Option<Object>,
        attributes: Attributes,
    ) -> Self {
        let attributes = (attributes - Attributes::WRITABLE) | Attributes::ACCESSOR;
        Property { stored: Accessor { get, set }.to_internal(vm), attributes }
    }

    /// `None` for an accessor.
    #[inline]
    pub fn value(self) -> Option<Value> {
        (!self.is_accessor()).then_some(self.stored)
    }

    pub fn getter(self) -> Option<Object> {
        Accessor::from_internal(self.stored)?.get
    }

    pub fn setter(self) -> Option<Object> {
        Accessor::from_internal(self.stored)?.set
    }

    #[inline]
    pub fn is_accessor(self) -> bool {
        self.attributes.contains(Attributes::ACCESSOR)
    }

    #[inline]
    pub fn is_writable(self) -> bool {
        self.attributes.contains(Attributes::WRITABLE)
    }

    #[inline]
    pub fn is_enumerable(self) -> bool {
        self.attributes.contains(Attributes::ENUMERABLE)
    }

    #[inline]
    pub fn is_configurable(self) -> bool {
        self.attributes.contains(Attributes::CONFIGURABLE)
    }

    /// The value, or what the getter gives for `receiver`.
    #[inline]
    pub fn read(self, vm: &mut Vm, receiver: Value) -> JsResult<Value> {
        match (self.value(), self.getter()) {
            (Some(value), _) => Ok(value),
            (None, Some(getter)) => vm.call(getter, receiver, &[]),
            (None, None) => Ok(Value::UNDEFINED),
        }
    }
}

/// A request to create or change a property. Absent fields are left as they are.
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Option<Object>>,
    pub set: Option<Option<Object>>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl From<Property> for Descriptor {
    #[inline]
    fn from(property: Property) -> Self {
        let is_accessor = property.is_accessor();
        Descriptor {
            value: property.value(),
            get: is_accessor.then(|| property.getter()),
            set: is_accessor.then(|| property.setter()),
            writable: (!is_accessor).then_some(property.is_writable()),
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
        }
    }
}

impl Descriptor {
    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// Whether a property that exists may be changed so.
    ///
    /// <https://tc39.es/ecma262/#sec-validateandapplypropertydescriptor>
    pub fn is_compatible_with(&self, vm: &Vm, current: Property) -> bool {
        if current.is_configurable() {
            return true;
        }
        if self.configurable == Some(true) || self.enumerable == Some(!current.is_enumerable()) {
            return false;
        }
        match current.value() {
            None => {
                !self.is_data()
                    && self.get.is_none_or(|get| get == current.getter())
                    && self.set.is_none_or(|set| set == current.setter())
            }
            Some(_) if self.is_accessor() => false,
            Some(_) if current.is_writable() => true,
            Some(value) => {
                self.writable != Some(true)
                    && self.value.is_none_or(|new| new.same_value(vm, value))
            }
        }
    }

    /// The property that results from applying this to `current`, or to nothing.
    pub fn applied_to(&self, vm: &Vm, current: Option<Property>) -> Property {
        let current = current.unwrap_or(Property::data(Value::UNDEFINED, Attributes::NONE));
        let mut attributes = Attributes::NONE;
        attributes.set(Attributes::ENUMERABLE, self.enumerable.unwrap_or(current.is_enumerable()));
        attributes
            .set(Attributes::CONFIGURABLE, self.configurable.unwrap_or(current.is_configurable()));
        if self.is_accessor() || (current.is_accessor() && !self.is_data()) {
            let (get, set) =
                (self.get.unwrap_or(current.getter()), self.set.unwrap_or(current.setter()));
            return Property::accessor(vm, get, set, attributes);
        }
        attributes.set(Attributes::WRITABLE, self.writable.unwrap_or(current.is_writable()));
        Property::data(self.value.or(current.value()), attributes)
    }

    /// <https://tc39.es/ecma262/#sec-topropertydescriptor>
    pub fn from_value(vm: &mut Vm, source: Value) -> JsResult<Descriptor> {
        let Some(source) = source.as_object() else {
            return Err(vm.type_error(format!(
                "Property description must be an object: {}",
                source.describe_plainly(vm)
            )));
        };
        let field = |vm: &mut Vm, key| {
            source.has_property(vm, key)?.then(|| source.get(vm, key)).transpose()
        };
        let function = |vm: &mut Vm, key, role: &str| match field(vm, key)? {
            Some(value) if !value.is_undefined() && !value.is_callable() => Err(
                vm.type_error(format!("{role} must be a function: {}", value.describe_plainly(vm)))
            ),
            value => Ok(value.map(Value::as_object)),
        };
        let descriptor = Descriptor {
            enumerable: field(vm, atom::ENUMERABLE)?.map(Value::to_boolean),
            configurable: field(vm, atom::CONFIGURABLE)?.map(Value::to_boolean),
            value: field(vm, atom::VALUE)?,
            writable: field(vm, atom::WRITABLE)?.map(Value::to_boolean),
            get: function(vm, atom::GET, "Getter")?,
            set: function(vm, atom::SET, "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            return Err(vm.type_error(
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
            ));
        }
        Ok(descriptor)
    }

    /// <https://tc39.es/ecma262/#sec-frompropertydescriptor>
    pub fn to_object(&self, vm: &Vm) -> Object {
        let object = Object::new(vm);
        let fields = [
            (atom::VALUE, self.value),
            (atom::WRITABLE, self.writable.map(Value::from)),
            (atom::GET, self.get.map(Value::from)),
            (atom::SET, self.set.map(Value::from)),
            (atom::ENUMERABLE, self.enumerable.map(Value::from)),
            (atom::CONFIGURABLE, self.configurable.map(Value::from)),
        ];
        for (key, value) in fields {
            value.inspect(|&value| object.init(vm, key, value));
        }
        object
    }
}
