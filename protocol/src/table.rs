//! The macros that expand the domains' tables.

/// A struct whose fields go by their camel-case names on the wire, unless `as` gives another.
/// `Name(Other)` has the fields of `Other`.
macro_rules! record {
    ($(#[$meta:meta])* $name:ident($other:ident)) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default)]
        pub struct $name(pub $other);

        impl $name {
            pub(crate) fn describe_fields() -> Vec<serde_json::Value> {
                $other::describe_fields()
            }
        }
    };
    ($(#[$meta:meta])* $name:ident {
        $($(#[$field_meta:meta])* $field:ident $(as $wire:literal)?: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {$(
            $(#[$field_meta])*
            $(#[serde(rename = $wire)])?
            #[serde(skip_serializing_if = "crate::schema::Wire::is_absent")]
            pub $field: $type,
        )*}

        impl $name {
            pub(crate) fn describe_fields() -> Vec<serde_json::Value> {
                vec![$(crate::schema::field::<$type>(stringify!($field), &[$($wire)?])),*]
            }
        }
    };
}

/// A string with a fixed set of values. The first is the default.
macro_rules! choice {
    ($name:ident { $first:ident = $first_wire:literal, $($variant:ident = $wire:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            #[default]
            #[serde(rename = $first_wire)]
            $first,
            $(#[serde(rename = $wire)] $variant,)*
        }

        impl crate::schema::Wire for $name {
            fn describe() -> serde_json::Value {
                serde_json::json!({ "type": "string", "enum": [$first_wire, $($wire),*] })
            }
        }
    };
}

macro_rules! domain {
    (
        $domain:literal
        types { $($(#[$type_meta:meta])* $type:ident $type_fields:tt)* }
        results { $($(#[$result_meta:meta])* $result:ident $result_fields:tt)* }
        commands { $($method:literal $command:ident $parameters:tt -> $returns:ty;)* }
        events { $($event_name:literal $event:ident $event_fields:tt)* }
    ) => {
        $(
            record! {
                $(#[$type_meta])* #[derive(serde::Serialize, serde::Deserialize)] $type $type_fields
            }

            impl crate::schema::Wire for $type {
                fn describe() -> serde_json::Value {
                    serde_json::json!({ "$ref": concat!($domain, ".", stringify!($type)) })
                }
            }
        )*

        $(record! { $(#[$result_meta])* #[derive(serde::Serialize)] $result $result_fields })*

        $(record! {
            #[doc = concat!("The parameters of `", $domain, ".", $method, "`.")]
            #[doc = concat!("Its result is [`", stringify!($returns), "`].")]
            #[derive(serde::Deserialize)]
            $command $parameters
        })*

        $(
            record! { #[derive(serde::Serialize)] $event $event_fields }

            impl crate::Event for $event {
                const METHOD: &str = concat!($domain, ".", $event_name);
            }
        )*

        #[derive(Debug)]
        pub enum Command {
            $($command($command),)*
        }

        impl Command {
            /// `None` if `method` is not in this domain.
            pub(crate) fn parse(method: &str, params: &str) -> Option<Result<Self, crate::Error>> {
                match method {
                    $(concat!($domain, ".", $method) => {
                        Some(crate::message::parse_params(params).map(Command::$command))
                    })*
                    _ => None,
                }
            }
        }

        pub(crate) fn describe() -> serde_json::Value {
            serde_json::json!({
                "domain": $domain,
                "types": [$({
                    "id": stringify!($type),
                    "type": "object",
                    "properties": $type::describe_fields(),
                }),*],
                "commands": [$({
                    "name": $method,
                    "parameters": $command::describe_fields(),
                    "returns": <$returns>::describe_fields(),
                }),*],
                "events": [$({ "name": $event_name, "parameters": $event::describe_fields() }),*],
            })
        }
    };
}

macro_rules! domains {
    ($($domain:ident in $module:ident,)*) => {
        /// Everything that a client can ask for.
        #[derive(Debug)]
        pub enum Command {
            $($domain($module::Command),)*
        }

        impl Command {
            fn parse(method: &str, params: &str) -> Result<Self, Error> {
                $(if let Some(command) = $module::Command::parse(method, params) {
                    return command.map(Command::$domain);
                })*
                Err(Error::method_not_found(method))
            }
        }

        /// The version of the protocol that this is a part of.
        pub const VERSION: (&str, &str) = ("1", "3");

        /// Builds the document that `/json/protocol` serves.
        pub fn definition() -> serde_json::Value {
            serde_json::json!({
                "version": { "major": VERSION.0, "minor": VERSION.1 },
                "domains": [$($module::describe()),*],
            })
        }
    };
}
