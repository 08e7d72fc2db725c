//! `toLocaleString` and its two siblings, with the patterns that CLDR gives for en-US.

use isocov_vm::{Args, JsResult, Value, Vm};
use jiff::tz::TimeZone;

use super::civil::{MONTH_NAMES, WEEKDAY_NAMES, split, weekday};
use super::zone_name::{self, NameStyle};
use super::{this_date, zone};
use crate::locale::Options;

use Width::{Long, Narrow, Numeric, Short, TwoDigit};

#[derive(Clone, Copy, PartialEq)]
pub enum Parts {
    Date,
    Time,
    Both,
}

#[derive(Clone, Copy, PartialEq)]
enum Width {
    Numeric,
    TwoDigit,
    Narrow,
    Short,
    Long,
}

const WIDTHS: [(&str, Width); 5] = [
    ("numeric", Numeric),
    ("2-digit", TwoDigit),
    ("narrow", Narrow),
    ("short", Short),
    ("long", Long),
];
const NUMBER_WIDTHS: &[(&str, Width)] = WIDTHS.split_at(2).0;
const NAME_WIDTHS: &[(&str, Width)] = WIDTHS.split_at(2).1;

impl Width {
    fn number(self, number: i64) -> String {
        if self == TwoDigit { format!("{:02}", number % 100) } else { number.to_string() }
    }

    fn name(self, name: &str) -> Option<&str> {
        match self {
            Numeric | TwoDigit => None,
            Narrow => Some(&name[..1]),
            Short => Some(&name[..3]),
            Long => Some(name),
        }
    }
}

#[derive(Clone, Copy)]
enum HourCycle {
    H11,
    H12,
    H23,
    H24,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct DateFields {
    weekday: Option<Width>,
    year: Option<Width>,
    month: Option<Width>,
    day: Option<Width>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct TimeFields {
    hour: Option<Width>,
    has_minute: bool,
    has_second: bool,
    fraction_digits: Option<i16>,
}

const fn date_fields(weekday: Option<Width>, year: Width, month: Width) -> DateFields {
    DateFields { weekday, year: Some(year), month: Some(month), day: Some(Numeric) }
}

const fn time_fields(has_second: bool) -> TimeFields {
    TimeFields { hour: Some(Numeric), has_minute: true, has_second, fraction_digits: None }
}

const DATE_STYLES: &[(&str, DateFields)] = &[
    ("full", date_fields(Some(Long), Numeric, Long)),
    ("long", date_fields(None, Numeric, Long)),
    ("medium", date_fields(None, Numeric, Short)),
    ("short", date_fields(None, TwoDigit, Numeric)),
];

const TIME_STYLES: &[(&str, (TimeFields, Option<NameStyle>))] = &[
    ("full", (time_fields(true), Some(NameStyle::Long))),
    ("long", (time_fields(true), Some(NameStyle::Short))),
    ("medium", (time_fields(true), None)),
    ("short", (time_fields(false), None)),
];

impl DateFields {
    /// `Err` names the combination that has no pattern.
    fn format(self, local: f64) -> Result<Option<String>, &'static str> {
        let [year, month, day, ..] = split(local);
        let weekday =
            self.weekday.and_then(|width| width.name(WEEKDAY_NAMES[weekday(local) as usize]));
        let year = self.year.map(|width| width.number(if year > 0 { year } else { 1 - year }));
        let day = self.day.map(|width| width.number(day));
        let Some(width) = self.month else {
            return match (year, day, weekday) {
                (Some(_), Some(_), _) => Err("year and day without month"),
                (Some(_), _, Some(_)) => Err("weekday and year without month and day"),
                (year, day, weekday) => Ok(join(" ", [year.as_deref(), day.as_deref(), weekday])),
            };
        };
        let (year, day) = (year.as_deref(), day.as_deref());
        let date = match width.name(MONTH_NAMES[month as usize]) {
            None => join("/", [Some(&width.number(month + 1)), day, year]),
            name if day.is_none() => join(" ", [name, year]),
            name => join(", ", [join(" ", [name, day]).as_deref(), year]),
        };
        if weekday.is_some() && day.is_none() {
            return Err("weekday and month without day");
        }
        Ok(join(", ", [weekday, date.as_deref()]))
    }
}

impl TimeFields {
    /// `Err` names the combination that has no pattern.
    fn format(self, local: f64, cycle: HourCycle) -> Result<Option<String>, &'static str> {
        if self.hour.is_some() && self.has_second && !self.has_minute {
            return Err("hour and second without minute");
        }
        if self.fraction_digits.is_some() && !(self.has_minute && self.has_second) {
            return Err("fractionalSecondDigits without minute and second");
        }
        let [.., hour, minute, second, millisecond] = split(local);
        let period = if hour < 12 { "AM" } else { "PM" };
        let (hour, period) = self
            .hour
            .map(|width| match cycle {
                HourCycle::H11 => (width.number(hour % 12), Some(period)),
                HourCycle::H12 => (width.number((hour + 11) % 12 + 1), Some(period)),
                HourCycle::H23 => (TwoDigit.number(hour), None),
                HourCycle::H24 => (TwoDigit.number((hour + 23) % 24 + 1), None),
            })
            .unzip();
        // Whatever width was asked for, these have two digits unless they stand alone.
        let is_alone = self.hour.is_none() && self.has_minute != self.has_second;
        let width = if is_alone { Numeric } else { TwoDigit };
        let minute = self.has_minute.then(|| width.number(minute));
        let mut second = self.has_second.then(|| width.number(second));
        if let (Some(second), Some(digits)) = (&mut second, self.fraction_digits) {
            second.push_str(&format!(".{millisecond:03}")[..=digits as usize]);
        }
        let clock = join(":", [hour.as_deref(), minute.as_deref(), second.as_deref()]);
        Ok(join(" ", [clock.as_deref(), period.flatten()]))
    }
}

fn join<const N: usize>(separator: &str, parts: [Option<&str>; N]) -> Option<String> {
    let parts: Vec<&str> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join(separator))
}

struct Format {
    zone: TimeZone,
    cycle: HourCycle,
    date: DateFields,
    time: TimeFields,
    zone_name: Option<NameStyle>,
}

impl Format {
    /// <https://tc39.es/ecma402/#sec-createdatetimeformat>
    fn read(vm: &mut Vm, options: Options, parts: Parts) -> JsResult<Format> {
        use HourCycle::{H11, H12, H23, H24};
        options.allow_only(vm, "calendar", &["gregory"])?;
        let is_12_hour = options.flag(vm, "hour12")?;
        let cycles = [("h11", H11), ("h12", H12), ("h23", H23), ("h24", H24)];
        let cycle = options.choice(vm, "hourCycle", &cycles)?.unwrap_or(H12);
        let cycle = is_12_hour.map_or(cycle, |is_12_hour| if is_12_hour { H12 } else { H23 });
        let zone = match options.text(vm, "timeZone")? {
            None => zone::system(vm),
            Some(name) => zone::named(&name)
                .ok_or_else(|| vm.range_error(format!("Invalid time zone specified: {name}")))?,
        };
        options.allow_only(vm, "era", &[])?;
        options.allow_only(vm, "dayPeriod", &[])?;
        let date = DateFields {
            weekday: options.choice(vm, "weekday", NAME_WIDTHS)?,
            year: options.choice(vm, "year", NUMBER_WIDTHS)?,
            month: options.choice(vm, "month", &WIDTHS)?,
            day: options.choice(vm, "day", NUMBER_WIDTHS)?,
        };
        let time = TimeFields {
            hour: options.choice(vm, "hour", NUMBER_WIDTHS)?,
            has_minute: options.choice(vm, "minute", NUMBER_WIDTHS)?.is_some(),
            has_second: options.choice(vm, "second", NUMBER_WIDTHS)?.is_some(),
            fraction_digits: options.count(vm, "fractionalSecondDigits", 1..=3)?,
        };
        let zone_name = options.choice(vm, "timeZoneName", zone_name::STYLES)?;
        options.choice(vm, "formatMatcher", &[("basic", ()), ("best fit", ())])?;
        let date_style = options.choice(vm, "dateStyle", DATE_STYLES)?;
        let time_style = options.choice(vm, "timeStyle", TIME_STYLES)?;

        let (has_date, has_time) = (date != DateFields::default(), time != TimeFields::default());
        let mut format = Format { zone, cycle, date, time, zone_name };
        if date_style.is_some() || time_style.is_some() {
            let conflict = match parts {
                _ if has_date || has_time || zone_name.is_some() => Some("option"),
                Parts::Date => time_style.map(|_| "timeStyle"),
                Parts::Time => date_style.map(|_| "dateStyle"),
                Parts::Both => None,
            };
            if let Some(name) = conflict {
                return Err(vm.type_error(format!("Invalid option : {name}")));
            }
            format.date = date_style.unwrap_or_default();
            (format.time, format.zone_name) = time_style.unwrap_or_default();
            return Ok(format);
        }
        let needs_both = parts == Parts::Both && !has_date && !has_time;
        if needs_both || (parts == Parts::Date && !has_date) {
            format.date = date_fields(None, Numeric, Numeric);
        }
        if needs_both || (parts == Parts::Time && !has_time) {
            format.time = time_fields(true);
            // V8 counts from another hour only when the hour was asked for.
            format.cycle = if matches!(cycle, H11 | H12) { H12 } else { H23 };
        }
        Ok(format)
    }

    /// `Err` names what is not supported.
    fn apply(&self, instant: f64) -> Result<String, String> {
        let local = zone::to_local_in(&self.zone, instant);
        let (date, time) = (self.date.format(local)?, self.time.format(local, self.cycle)?);
        let zone_name = self.zone_name.map(|style| zone_name::format(&self.zone, instant, style));
        let zone_name = zone_name.transpose()?;
        let time = join(" ", [time.as_deref(), zone_name.as_deref()]);
        // CLDR has patterns of its own for a weekday with these times.
        let is_12_hour = matches!(self.cycle, HourCycle::H11 | HourCycle::H12);
        let is_plain_time = self.time.hour.is_some()
            && (self.time.has_minute || is_12_hour)
            && self.zone_name.is_none();
        let separator = match self.date {
            DateFields { month: Some(Long), .. } => " at ",
            DateFields { year: None, month: None, day: None, .. } if is_plain_time => " ",
            _ => ", ",
        };
        Ok(join(separator, [date.as_deref(), time.as_deref()]).unwrap_or_default())
    }
}

/// <https://tc39.es/ecma402/#sup-date.prototype.tolocalestring>
pub fn format(vm: &mut Vm, args: Args, parts: Parts) -> JsResult<Value> {
    let Some(instant) = this_date(vm, args)?.time() else {
        return Ok(vm.string("Invalid Date").into());
    };
    let method = match parts {
        Parts::Date => "Date.prototype.toLocaleDateString",
        Parts::Time => "Date.prototype.toLocaleTimeString",
        Parts::Both => "Date.prototype.toLocaleString",
    };
    let options = Options::for_formatting(vm, args.get(0), args.get(1), method)?;
    let text = Format::read(vm, options, parts)?.apply(instant);
    Ok(vm.string(&text.map_err(|what| options.unsupported(vm, what))?).into())
}
