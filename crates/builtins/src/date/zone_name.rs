//! The names of time zones in en-US. The time zone database has only abbreviations, so the names
//! of the common zones are found from those.

use jiff::tz::TimeZone;

use super::zone::equivalent_instant;

#[derive(Clone, Copy)]
pub enum NameStyle {
    Short,
    Long,
    ShortOffset,
    LongOffset,
    Generic,
}

pub const STYLES: &[(&str, NameStyle)] = &[
    ("short", NameStyle::Short),
    ("long", NameStyle::Long),
    ("shortOffset", NameStyle::ShortOffset),
    ("longOffset", NameStyle::LongOffset),
    ("shortGeneric", NameStyle::Generic),
    ("longGeneric", NameStyle::Generic),
];

/// An abbreviation, its offset in minutes, which tells its meanings apart, and its name.
type Name = (&'static str, i32, &'static str);

/// The zones that en-US also knows by their abbreviations.
const FAMILIAR: &[Name] = &[
    ("GMT", 0, "Greenwich Mean Time"),
    ("ADT", -180, "Atlantic Daylight Time"),
    ("AST", -240, "Atlantic Standard Time"),
    ("EDT", -240, "Eastern Daylight Time"),
    ("EST", -300, "Eastern Standard Time"),
    ("CDT", -300, "Central Daylight Time"),
    ("CST", -360, "Central Standard Time"),
    ("MDT", -360, "Mountain Daylight Time"),
    ("MST", -420, "Mountain Standard Time"),
    ("PDT", -420, "Pacific Daylight Time"),
    ("PST", -480, "Pacific Standard Time"),
    ("AKDT", -480, "Alaska Daylight Time"),
    ("AKST", -540, "Alaska Standard Time"),
    ("HADT", -540, "Hawaii-Aleutian Daylight Time"),
    ("HAST", -600, "Hawaii-Aleutian Standard Time"),
    ("HST", -600, "Hawaii-Aleutian Standard Time"),
];

const FOREIGN: &[Name] = &[
    ("WET", 0, "Western European Standard Time"),
    ("WEST", 60, "Western European Summer Time"),
    ("CET", 60, "Central European Standard Time"),
    ("CEST", 120, "Central European Summer Time"),
    ("EET", 120, "Eastern European Standard Time"),
    ("EEST", 180, "Eastern European Summer Time"),
    ("IST", 60, "Irish Standard Time"),
    ("MSK", 180, "Moscow Standard Time"),
    ("WAT", 60, "West Africa Time"),
    ("CAT", 120, "Central Africa Time"),
    ("SAST", 120, "South Africa Standard Time"),
    ("EAT", 180, "East Africa Time"),
    ("IST", 120, "Israel Standard Time"),
    ("IDT", 180, "Israel Daylight Time"),
    ("PKT", 300, "Pakistan Standard Time"),
    ("IST", 330, "India Standard Time"),
    ("CST", 480, "China Standard Time"),
    ("HKT", 480, "Hong Kong Standard Time"),
    ("JST", 540, "Japan Standard Time"),
    ("KST", 540, "Korean Standard Time"),
    ("AWST", 480, "Australian Western Standard Time"),
    ("ACST", 570, "Australian Central Standard Time"),
    ("ACDT", 630, "Australian Central Daylight Time"),
    ("AEST", 600, "Australian Eastern Standard Time"),
    ("AEDT", 660, "Australian Eastern Daylight Time"),
    ("NZST", 720, "New Zealand Standard Time"),
    ("NZDT", 780, "New Zealand Daylight Time"),
];

/// The short name, if it is not an offset, and the long one, if it is known.
fn names(zone: &TimeZone, instant: f64) -> (Option<&'static str>, Option<&'static str>) {
    let info = zone.to_offset_info(equivalent_instant(instant));
    let (id, seconds) = (zone.iana_name().unwrap_or_default(), info.offset().seconds());
    let abbreviation = match (id, info.abbreviation()) {
        (_, "UTC") | ("GMT" | "Etc/GMT", _) => {
            return (Some("UTC"), Some("Coordinated Universal Time"));
        }
        _ if instant < 0.0 => return (None, None),
        ("America/Adak", "HST") => "HAST",
        ("America/Adak", "HDT") => "HADT",
        ("America/Dawson" | "America/Whitehorse", "MST") => return (None, Some("Yukon Time")),
        ("America/Hermosillo" | "America/Mazatlan", _) => return (None, None),
        ("Antarctica/Troll", "+00") => "GMT",
        ("Asia/Taipei", "CST") => return (None, Some("Taiwan Standard Time")),
        ("Europe/London", "BST") => return (None, Some("British Summer Time")),
        (_, abbreviation) => abbreviation,
    };
    let find = |table: &'static [Name]| {
        table.iter().find(|&&(short, minutes, _)| short == abbreviation && minutes * 60 == seconds)
    };
    let familiar = find(FAMILIAR);
    (familiar.map(|name| name.0), familiar.or_else(|| find(FOREIGN)).map(|name| name.2))
}

fn offset(zone: &TimeZone, instant: f64, is_long: bool) -> String {
    let total = zone.to_offset(equivalent_instant(instant)).seconds();
    let (hours, minutes, seconds) = (total.abs() / 3600, total.abs() / 60 % 60, total.abs() % 60);
    let (sign, width) = (if total < 0 { '-' } else { '+' }, if is_long { 2 } else { 1 });
    match (minutes, seconds) {
        (0, 0) if !is_long => format!("GMT{sign}{hours}"),
        (_, 0) => format!("GMT{sign}{hours:0width$}:{minutes:02}"),
        _ => format!("GMT{sign}{hours:0width$}:{minutes:02}:{seconds:02}"),
    }
}

/// `Err` names what is not supported.
pub fn format(zone: &TimeZone, instant: f64, style: NameStyle) -> Result<String, String> {
    // CLDR names no zone before 1970.
    let place = zone.iana_name().filter(|id| instant >= 0.0 && !id.starts_with("Etc/"));
    match (style, names(zone, instant), place) {
        (NameStyle::Generic, ..) => Err("a generic timeZoneName".to_owned()),
        (NameStyle::Short, (Some(name), _), _) | (NameStyle::Long, (_, Some(name)), _) => {
            Ok(name.to_owned())
        }
        (NameStyle::Long, _, Some(id)) => Err(format!("the long name of the time zone {id}")),
        (NameStyle::Short | NameStyle::ShortOffset, ..) => Ok(offset(zone, instant, false)),
        (NameStyle::Long | NameStyle::LongOffset, ..) => Ok(offset(zone, instant, true)),
    }
}
