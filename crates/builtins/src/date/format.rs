//! Time values as text. None of them is NaN.

use isocov_vm::Vm;

use super::civil::{MONTH_NAMES, MS_PER_MINUTE, WEEKDAY_NAMES, split, weekday};
use super::zone;

/// The weekday, the month, the day and the year.
fn date_words(time: f64) -> (&'static str, &'static str, i64, String) {
    let [year, month, day, ..] = split(time);
    let year = format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs());
    (&WEEKDAY_NAMES[weekday(time) as usize][..3], &MONTH_NAMES[month as usize][..3], day, year)
}

fn clock(time: f64) -> String {
    let [_, _, _, hour, minute, second, _] = split(time);
    format!("{hour:02}:{minute:02}:{second:02}")
}

pub fn date(vm: &Vm, time: f64) -> String {
    let (weekday, month, day, year) = date_words(zone::to_local(vm, time));
    format!("{weekday} {month} {day:02} {year}")
}

pub fn time(vm: &Vm, time: f64) -> String {
    let local = zone::to_local(vm, time);
    let (sign, minutes) =
        (if local < time { '-' } else { '+' }, ((local - time).abs() / MS_PER_MINUTE) as u32);
    format!(
        "{} GMT{sign}{:02}{:02} ({})",
        clock(local),
        minutes / 60,
        minutes % 60,
        zone::name_at(vm, time)
    )
}

pub fn date_and_time(vm: &Vm, instant: f64) -> String {
    format!("{} {}", date(vm, instant), time(vm, instant))
}

pub fn utc(_: &Vm, time: f64) -> String {
    let (weekday, month, day, year) = date_words(time);
    format!("{weekday}, {day:02} {month} {year} {} GMT", clock(time))
}

pub fn iso(time: f64) -> String {
    let [year, month, day, .., millisecond] = split(time);
    let year =
        if (0..10_000).contains(&year) { format!("{year:04}") } else { format!("{year:+07}") };
    format!("{year}-{:02}-{day:02}T{}.{millisecond:03}Z", month + 1, clock(time))
}
