//! Time values and calendar fields.

pub const MS_PER_MINUTE: f64 = 60_000.0;
const MS_PER_DAY: i64 = 86_400_000;
pub const DAYS_PER_400_YEARS: i64 = 146_097;
/// From 1 March of the year 0, where a year that ends with February begins.
const DAYS_TO_EPOCH: i64 = 719_468;

pub const YEAR: usize = 0;
pub const MONTH: usize = 1;
pub const DAY: usize = 2;
pub const HOUR: usize = 3;
pub const MINUTE: usize = 4;
pub const SECOND: usize = 5;
pub const MILLISECOND: usize = 6;

pub const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAY_NAMES: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// The fields of a time value that is not NaN. Months start at 0 and days at 1.
pub fn split(time: f64) -> [i64; 7] {
    let (days, within_day) =
        ((time as i64).div_euclid(MS_PER_DAY), (time as i64).rem_euclid(MS_PER_DAY));
    let (era, of_era) = (
        (days + DAYS_TO_EPOCH).div_euclid(DAYS_PER_400_YEARS),
        (days + DAYS_TO_EPOCH).rem_euclid(DAYS_PER_400_YEARS),
    );
    let years = (of_era - of_era / 1460 + of_era / 36_524 - of_era / 146_096) / 365;
    let of_year = of_era - days_in_years(years);
    let since_march = (5 * of_year + 2) / 153;
    [
        era * 400 + years + i64::from(since_march >= 10),
        (since_march + 2) % 12,
        of_year - days_in_months(since_march) + 1,
        within_day / 3_600_000,
        within_day / 60_000 % 60,
        within_day / 1000 % 60,
        within_day % 1000,
    ]
}

fn days_in_years(of_era: i64) -> i64 {
    365 * of_era + of_era / 4 - of_era / 100
}

fn days_in_months(since_march: i64) -> i64 {
    (153 * since_march + 2) / 5
}

/// Sunday is 0.
pub fn weekday(time: f64) -> i64 {
    ((time as i64).div_euclid(MS_PER_DAY) + 4).rem_euclid(7)
}

/// The time value of fields that may lie outside their ranges.
///
/// <https://tc39.es/ecma262/#sec-makedate>
pub fn join(fields: [f64; 7]) -> f64 {
    const MOST_MONTHS: f64 = 1e10;
    let [year, month, day, hour, minute, second, millisecond] = fields.map(f64::trunc);
    let months = year * 12.0 + month - 2.0;
    if !fields.iter().all(|field| field.is_finite())
        || months.is_nan()
        || months.abs() > MOST_MONTHS
    {
        return f64::NAN;
    }
    let (years, since_march) = ((months as i64).div_euclid(12), (months as i64).rem_euclid(12));
    let first_day = years.div_euclid(400) * DAYS_PER_400_YEARS
        + days_in_years(years.rem_euclid(400))
        + days_in_months(since_march);
    let time = hour * 3_600_000.0 + minute * MS_PER_MINUTE + second * 1000.0 + millisecond;
    ((first_day - DAYS_TO_EPOCH) as f64 + day - 1.0) * MS_PER_DAY as f64 + time
}

/// <https://tc39.es/ecma262/#sec-timeclip>
pub fn clip(time: f64) -> f64 {
    // Adding zero turns -0 into +0.
    if time.abs() <= 8.64e15 { time.trunc() + 0.0 } else { f64::NAN }
}

/// <https://tc39.es/ecma262/#sec-makefullyear>
pub fn full_year(year: f64) -> f64 {
    if (0.0..100.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}
