//! <https://tc39.es/ecma262/#sec-date-objects>

mod civil;
mod format;
mod locale;
mod parse;
mod zone;
mod zone_name;

use std::cell::Cell;
use std::time::{SystemTime, UNIX_EPOCH};

use civil::{
    DAY, HOUR, MILLISECOND, MINUTE, MONTH, MS_PER_MINUTE, SECOND, YEAR, clip, full_year, join,
    split,
};
use isocov_vm::{
    Args, Attributes, Blueprint, Class, Hint, Instance, JsResult, Member, Value, Vm, atom, traced,
};
use locale::Parts;

traced! {
    pub struct Date {
        time: Cell<f64>,
    }
}

impl Class for Date {
    const NAME: &'static str = "Date";
}

impl Date {
    /// `None` for an invalid date.
    pub fn time(&self) -> Option<f64> {
        Some(self.time.get()).filter(|time| !time.is_nan())
    }

    pub fn to_iso_text(&self) -> Option<String> {
        self.time().map(format::iso)
    }

    fn set(&self, time: f64) -> Value {
        self.time.set(clip(time));
        self.time.get().into()
    }
}

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Date",
    7,
    construct,
    Some(&PROTOTYPE),
    &[
        Member::method("now", 0, |_, _| Ok(now().into())),
        Member::method("parse", 1, |vm, args| {
            let text = args.get(0).to_string(vm)?.to_text(vm);
            Ok(parse::parse(vm, &text).into())
        }),
        Member::method("UTC", 7, |vm, args| Ok(clip(time_from_fields(vm, args)?).into())),
    ],
);

const LOCAL: bool = true;
const UTC: bool = false;

static TO_UTC_STRING: Blueprint =
    Blueprint::function("toUTCString", 0, |vm, args| to_text(vm, args, format::utc));

static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::method("toString", 0, |vm, args| to_text(vm, args, format::date_and_time)),
    Member::method("toDateString", 0, |vm, args| to_text(vm, args, format::date)),
    Member::method("toTimeString", 0, |vm, args| to_text(vm, args, format::time)),
    Member::method("toISOString", 0, to_iso_string),
    Member::object("toUTCString", &TO_UTC_STRING),
    Member::object("toGMTString", &TO_UTC_STRING),
    Member::method("getDate", 0, get::<DAY, LOCAL>),
    Member::method("setDate", 1, set::<DAY, LOCAL>),
    Member::method("getDay", 0, |vm, args| read::<LOCAL>(vm, args, civil::weekday)),
    Member::method("getFullYear", 0, get::<YEAR, LOCAL>),
    Member::method("setFullYear", 3, set::<YEAR, LOCAL>),
    Member::method("getHours", 0, get::<HOUR, LOCAL>),
    Member::method("setHours", 4, set::<HOUR, LOCAL>),
    Member::method("getMilliseconds", 0, get::<MILLISECOND, LOCAL>),
    Member::method("setMilliseconds", 1, set::<MILLISECOND, LOCAL>),
    Member::method("getMinutes", 0, get::<MINUTE, LOCAL>),
    Member::method("setMinutes", 3, set::<MINUTE, LOCAL>),
    Member::method("getMonth", 0, get::<MONTH, LOCAL>),
    Member::method("setMonth", 2, set::<MONTH, LOCAL>),
    Member::method("getSeconds", 0, get::<SECOND, LOCAL>),
    Member::method("setSeconds", 2, set::<SECOND, LOCAL>),
    Member::method("getTime", 0, get_time),
    Member::method("setTime", 1, |vm, args| {
        Ok(this_date(vm, args)?.set(args.get(0).to_number(vm)?))
    }),
    Member::method("getTimezoneOffset", 0, get_timezone_offset),
    Member::method("getUTCDate", 0, get::<DAY, UTC>),
    Member::method("setUTCDate", 1, set::<DAY, UTC>),
    Member::method("getUTCDay", 0, |vm, args| read::<UTC>(vm, args, civil::weekday)),
    Member::method("getUTCFullYear", 0, get::<YEAR, UTC>),
    Member::method("setUTCFullYear", 3, set::<YEAR, UTC>),
    Member::method("getUTCHours", 0, get::<HOUR, UTC>),
    Member::method("setUTCHours", 4, set::<HOUR, UTC>),
    Member::method("getUTCMilliseconds", 0, get::<MILLISECOND, UTC>),
    Member::method("setUTCMilliseconds", 1, set::<MILLISECOND, UTC>),
    Member::method("getUTCMinutes", 0, get::<MINUTE, UTC>),
    Member::method("setUTCMinutes", 3, set::<MINUTE, UTC>),
    Member::method("getUTCMonth", 0, get::<MONTH, UTC>),
    Member::method("setUTCMonth", 2, set::<MONTH, UTC>),
    Member::method("getUTCSeconds", 0, get::<SECOND, UTC>),
    Member::method("setUTCSeconds", 2, set::<SECOND, UTC>),
    Member::method("valueOf", 0, get_time),
    Member::method("getYear", 0, |vm, args| {
        read::<LOCAL>(vm, args, |time| split(time)[YEAR] - 1900)
    }),
    Member::method("setYear", 1, set_year),
    Member::method("toJSON", 1, to_json),
    Member::method("toLocaleString", 0, |vm, args| locale::format(vm, args, Parts::Both)),
    Member::method("toLocaleDateString", 0, |vm, args| locale::format(vm, args, Parts::Date)),
    Member::method("toLocaleTimeString", 0, |vm, args| locale::format(vm, args, Parts::Time)),
    Member::method("", 1, to_primitive)
        .under(|| atom::SYMBOL_TO_PRIMITIVE)
        .with(Attributes::CONFIGURABLE),
]);

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as f64
}

fn time_from_fields(vm: &mut Vm, args: Args) -> JsResult<f64> {
    let mut fields = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, argument) in fields.iter_mut().zip(args.all()) {
        *field = argument.to_number(vm)?;
    }
    fields[YEAR] = full_year(fields[YEAR]);
    Ok(join(fields))
}

/// <https://tc39.es/ecma262/#sec-date>
fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(new_target) = args.new_target() else {
        return Ok(vm.string(&format::date_and_time(vm, now())).into());
    };
    let time = match (args.len(), args.get(0).downcast::<Date>()) {
        (0, _) => now(),
        (1, Some(date)) => date.time.get(),
        (1, None) => {
            let primitive = args.get(0).to_primitive(vm, Hint::Default)?;
            match primitive.as_string() {
                Some(text) => parse::parse(vm, &text.to_text(vm)),
                None => primitive.to_number(vm)?,
            }
        }
        _ => time_from_fields(vm, args).map(|local| zone::to_utc(vm, local))?,
    };
    let prototype = new_target.prototype_for_instance(vm, &PROTOTYPE)?;
    Ok(Instance::new(vm, prototype, Date { time: Cell::new(clip(time)) }).into())
}

fn this_date(vm: &Vm, args: Args) -> JsResult<Instance<Date>> {
    args.this().downcast().ok_or_else(|| vm.type_error("this is not a Date object."))
}

fn get_time(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(this_date(vm, args)?.time.get().into())
}

fn in_zone<const IS_LOCAL: bool>(vm: &Vm, time: f64) -> f64 {
    if IS_LOCAL { zone::to_local(vm, time) } else { time }
}

fn read<const IS_LOCAL: bool>(vm: &Vm, args: Args, field: fn(f64) -> i64) -> JsResult<Value> {
    Ok(this_date(vm, args)?
        .time()
        .map_or(Value::NAN, |time| field(in_zone::<IS_LOCAL>(vm, time)).into()))
}

fn get<const FIELD: usize, const IS_LOCAL: bool>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    read::<IS_LOCAL>(vm, args, |time| split(time)[FIELD])
}

fn get_timezone_offset(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(this_date(vm, args)?
        .time()
        .map_or(Value::NAN, |time| ((time - zone::to_local(vm, time)) / MS_PER_MINUTE).into()))
}

/// Replaces the fields from `first` on with `values`.
fn set_fields<const IS_LOCAL: bool>(
    vm: &Vm,
    date: &Date,
    time: Option<f64>,
    first: usize,
    values: &[f64],
) -> Value {
    let time = time.map(|time| in_zone::<IS_LOCAL>(vm, time));
    // Only the year can revive an invalid date.
    let Some(time) = time.or((first == YEAR).then_some(0.0)) else { return Value::NAN };
    let mut fields = split(time).map(|field| field as f64);
    fields[first..first + values.len()].copy_from_slice(values);
    date.set(if IS_LOCAL { zone::to_utc(vm, join(fields)) } else { join(fields) })
}

/// Each setter also takes the smaller fields of the date, or of the time of day.
fn set<const FIELD: usize, const IS_LOCAL: bool>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let date = this_date(vm, args)?;
    let time = date.time();
    let count = args.len().clamp(1, if FIELD <= DAY { DAY } else { MILLISECOND } + 1 - FIELD);
    let values: JsResult<Vec<f64>> =
        (0..count).map(|index| args.get(index).to_number(vm)).collect();
    Ok(set_fields::<IS_LOCAL>(vm, &date, time, FIELD, &values?))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.setyear>
fn set_year(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let date = this_date(vm, args)?;
    let time = date.time();
    let year = full_year(args.get(0).to_number(vm)?);
    Ok(set_fields::<LOCAL>(vm, &date, time, YEAR, &[year]))
}

fn to_text(vm: &Vm, args: Args, format: fn(&Vm, f64) -> String) -> JsResult<Value> {
    let text = this_date(vm, args)?.time().map(|time| format(vm, time));
    Ok(vm.string(text.as_deref().unwrap_or("Invalid Date")).into())
}

fn to_iso_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let text =
        this_date(vm, args)?.to_iso_text().ok_or_else(|| vm.range_error("Invalid time value"))?;
    Ok(vm.string(&text).into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tojson>
fn to_json(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = Value::from(args.this().to_object(vm)?);
    if object.to_primitive(vm, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    object.invoke(vm, "toISOString", &[])
}

/// <https://tc39.es/ecma262/#sec-date.prototype-%symbol.toprimitive%>
fn to_primitive(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(object) = args.this().as_object() else {
        return Err(vm.type_error("Date.prototype[Symbol.toPrimitive] called on non-object"));
    };
    match args.get(0).as_string().map(|hint| hint.to_text(vm)).as_deref() {
        Some("string" | "default") => object.ordinary_to_primitive(vm, Hint::String),
        Some("number") => object.ordinary_to_primitive(vm, Hint::Number),
        _ => Err(vm.type_error(format!("Invalid hint: {}", args.get(0).describe_plainly(vm)))),
    }
}
