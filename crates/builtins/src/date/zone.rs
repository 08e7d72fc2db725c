//! The system's time zone.

use isocov_vm::Vm;
use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::civil::DAYS_PER_400_YEARS;

struct SystemZone(TimeZone);

impl Default for SystemZone {
    fn default() -> Self {
        SystemZone(TimeZone::system())
    }
}

/// The calendar repeats every 400 years, which brings any time value within jiff's range.
fn equivalent_instant(time: f64) -> Timestamp {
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
    time + milliseconds(vm.local::<SystemZone>().0.to_offset(equivalent_instant(time)))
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

pub fn name_at(vm: &Vm, time: f64) -> String {
    match vm.local::<SystemZone>().0.to_offset_info(equivalent_instant(time)).abbreviation() {
        "UTC" => "Coordinated Universal Time".to_owned(),
        abbreviation => abbreviation.to_owned(),
    }
}
