//! Time zones, and above all the system's.

use isocov_vm::Vm;
use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::civil::DAYS_PER_400_YEARS;
use super::zone_name::{self, NameStyle};

struct SystemZone(TimeZone);

impl Default for SystemZone {
    fn default() -> Self {
        SystemZone(TimeZone::system())
    }
}

pub fn system(vm: &Vm) -> TimeZone {
    vm.local::<SystemZone>().0.clone()
}

/// The zone with a name in the time zone database, or with an offset such as `+05:30`.
pub fn named(name: &str) -> Option<TimeZone> {
    let Some(digits) = name.strip_prefix(['+', '-']) else {
        return TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
    };
    let digits = match *digits.as_bytes() {
        [a, b] => [a, b, b'0', b'0'],
        [a, b, c, d] | [a, b, b':', c, d] => [a, b, c, d],
        _ => return None,
    };
    let [a, b, c, d] = digits.map(|digit| char::from(digit).to_digit(10));
    let (hours, minutes) = (a? * 10 + b?, c? * 10 + d?);
    if (hours, minutes) == (0, 0) {
        // jiff takes a fixed offset of zero for UTC, which has another name.
        return TimeZone::posix("GMT0").ok();
    }
    let seconds = (hours * 3600 + minutes * 60) as i32 * if name.starts_with('-') { -1 } else { 1 };
    Offset::from_seconds(seconds).ok().filter(|_| hours < 24 && minutes < 60).map(TimeZone::fixed)
}

/// The calendar repeats every 400 years, which brings any time value within jiff's range.
pub fn equivalent_instant(time: f64) -> Timestamp {
    const CYCLE: i64 = DAYS_PER_400_YEARS * 86_400;
    let seconds = (time / 1000.0).floor() as i64;
    let seconds =
        if seconds / CYCLE == 0 { seconds } else { seconds % CYCLE + CYCLE * seconds.signum() };
    Timestamp::from_second(seconds).expect("it is within 800 years of the epoch")
}

fn milliseconds(offset: Offset) -> f64 {
    f64::from(offset.seconds()) * 1000.0
}

/// <https://tc39.es/ecma262/#sec-localtime>
pub fn to_local(vm: &Vm, time: f64) -> f64 {
    to_local_in(&vm.local::<SystemZone>().0, time)
}

pub fn to_local_in(zone: &TimeZone, time: f64) -> f64 {
    time + milliseconds(zone.to_offset(equivalent_instant(time)))
}

/// <https://tc39.es/ecma262/#sec-utc-t>
pub fn to_utc(vm: &Vm, local: f64) -> f64 {
    let wall_clock = Offset::UTC.to_datetime(equivalent_instant(local));
    let (AmbiguousOffset::Unambiguous { offset }
    | AmbiguousOffset::Gap { before: offset, .. }
    | AmbiguousOffset::Fold { before: offset, .. }) =
        vm.local::<SystemZone>().0.to_ambiguous_timestamp(wall_clock).offset();
    local - milliseconds(offset)
}

/// The long name, or failing that the abbreviation.
pub fn name_at(vm: &Vm, time: f64) -> String {
    let zone = system(vm);
    zone_name::format(&zone, time, NameStyle::Long)
        .unwrap_or_else(|_| zone.to_offset_info(equivalent_instant(time)).abbreviation().to_owned())
}
