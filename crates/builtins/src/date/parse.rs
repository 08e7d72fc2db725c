//! `Date.parse`: the standard format, and then the informal ones that V8 reads.

use isocov_vm::Vm;

use super::civil::{
    DAY, HOUR, MILLISECOND, MINUTE, MONTH, MONTH_NAMES, MS_PER_MINUTE, SECOND, YEAR, clip, join,
};
use super::zone;

struct Parsed {
    fields: [f64; 7],
    /// Minutes east of Greenwich, or `None` for local time.
    offset: Option<f64>,
}

pub fn parse(vm: &Vm, text: &str) -> f64 {
    let Some(parsed) =
        standard(Cursor(text)).or_else(|| informal(Cursor(text))).filter(Parsed::is_in_range)
    else {
        return f64::NAN;
    };
    let time = join(parsed.fields);
    clip(
        parsed
            .offset
            .map_or_else(|| zone::to_utc(vm, time), |offset| time - offset * MS_PER_MINUTE),
    )
}

impl Parsed {
    fn is_in_range(&self) -> bool {
        let [_, month, day, hour, minute, second, millisecond] = self.fields;
        let is_end_of_day = hour == 24.0 && minute + second + millisecond == 0.0;
        (0.0..12.0).contains(&month)
            && (1.0..=31.0).contains(&day)
            && (hour < 24.0 || is_end_of_day)
            && minute < 60.0
            && second < 60.0
    }
}

struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn eat(&mut self, choices: &[char]) -> Option<char> {
        let first = self.0.chars().next().filter(|first| choices.contains(first))?;
        self.0 = &self.0[1..];
        Some(first)
    }

    fn run(&mut self, accepts: impl Fn(char) -> bool) -> &'a str {
        let run;
        (run, self.0) = self.0.split_at(self.0.find(|next| !accepts(next)).unwrap_or(self.0.len()));
        run
    }

    fn digits(&mut self) -> &'a str {
        self.run(|next| next.is_ascii_digit())
    }

    fn fixed(&mut self, width: usize) -> Option<f64> {
        Some(self.digits()).filter(|digits| digits.len() == width)?.parse().ok()
    }

    fn sign(&mut self) -> Option<f64> {
        self.eat(&['+', '-']).map(|sign| if sign == '-' { -1.0 } else { 1.0 })
    }

    /// What follows the hour and its colon.
    fn rest_of_time(
        &mut self,
        fields: &mut [f64; 7],
        number: impl Fn(&mut Self) -> Option<f64>,
    ) -> Option<()> {
        fields[MINUTE] = number(self)?;
        if self.eat(&[':']).is_some() {
            fields[SECOND] = number(self)?;
            if self.eat(&['.']).is_some() {
                let digits = Some(self.digits()).filter(|digits| !digits.is_empty())?;
                fields[MILLISECOND] = format!("{digits:0<3.3}").parse().ok()?;
            }
        }
        Some(())
    }

    /// `hh:mm`, `hhmm` or `hh`, in minutes.
    fn offset(&mut self) -> Option<f64> {
        let digits = self.digits();
        let number: f64 = digits.parse().ok()?;
        Some(match digits.len() {
            _ if self.eat(&[':']).is_some() => {
                number * 60.0 + self.fixed(2).filter(|&minutes| minutes < 60.0)?
            }
            1 | 2 => number * 60.0,
            3 | 4 => (number / 100.0).floor() * 60.0 + number % 100.0,
            _ => return None,
        })
    }
}

/// <https://tc39.es/ecma262/#sec-date-time-string-format>
fn standard(mut cursor: Cursor<'_>) -> Option<Parsed> {
    let mut fields = [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    fields[YEAR] = match cursor.sign() {
        Some(sign) => cursor
            .fixed(6)
            .map(|year| if year == 0.0 && sign < 0.0 { f64::NAN } else { year * sign })?,
        None => cursor.fixed(4)?,
    };
    if cursor.eat(&['-']).is_some() {
        fields[MONTH] = cursor.fixed(2)? - 1.0;
        if cursor.eat(&['-']).is_some() {
            fields[DAY] = cursor.fixed(2)?;
        }
    }
    let mut offset = Some(0.0);
    if cursor.eat(&['T', 't']).is_some() {
        fields[HOUR] = cursor.fixed(2)?;
        cursor.eat(&[':'])?;
        cursor.rest_of_time(&mut fields, |cursor| cursor.fixed(2))?;
        offset = match cursor.sign() {
            Some(sign) => Some(sign * cursor.offset().filter(|&minutes| minutes < 24.0 * 60.0)?),
            None => cursor.eat(&['Z', 'z']).map(|_| 0.0),
        };
    }
    cursor.0.is_empty().then_some(Parsed { fields, offset })
}

fn named_offset(word: &str) -> Option<f64> {
    let hours = match word {
        "z" | "ut" | "utc" | "gmt" => 0.0,
        "edt" => -4.0,
        "est" | "cdt" => -5.0,
        "cst" | "mdt" => -6.0,
        "mst" | "pdt" => -7.0,
        "pst" => -8.0,
        _ => return None,
    };
    Some(hours * 60.0)
}

/// Such as `Sat, 2 Jan 2027 15:04 GMT+1`, `January 2, 2027 3:04 PM` and `1/2/2027`.
fn informal(mut cursor: Cursor<'_>) -> Option<Parsed> {
    let mut parsed = Parsed { fields: [0.0; 7], offset: None };
    let (mut numbers, mut month, mut has_time) = (Vec::new(), None, false);
    while let Some(next) = cursor.0.chars().next() {
        if next.is_ascii_digit() {
            let number: f64 = cursor.digits().parse().ok()?;
            if !has_time && cursor.eat(&[':']).is_some() {
                (parsed.fields[HOUR], has_time) = (number, true);
                cursor.rest_of_time(&mut parsed.fields, |cursor| cursor.digits().parse().ok())?;
            } else {
                numbers.push(number);
                cursor.eat(&['-']);
            }
        } else if next.is_alphabetic() {
            let word = cursor.run(char::is_alphabetic).to_lowercase();
            if let Some(index) =
                MONTH_NAMES.iter().position(|name| word.starts_with(&name[..3].to_lowercase()))
            {
                month = Some(index as f64 + 1.0);
                cursor.eat(&['-']);
            } else if has_time && (word == "am" || word == "pm") && parsed.fields[HOUR] <= 12.0 {
                parsed.fields[HOUR] =
                    parsed.fields[HOUR] % 12.0 + if word == "pm" { 12.0 } else { 0.0 };
            } else if has_time || !numbers.is_empty() {
                // Only words before the first number, such as the weekday, are skipped.
                parsed.offset = Some(named_offset(&word)?);
            }
        } else if next == '(' {
            cursor.run(|next| next != ')');
        } else if matches!(next, '+' | '-') && (has_time || parsed.offset.is_some()) {
            parsed.offset = Some(cursor.sign()? * cursor.offset()?);
        } else {
            cursor.0 = &cursor.0[next.len_utf8()..];
        }
    }

    let is_day = |number: f64| (1.0..=31.0).contains(&number);
    // V8 takes a missing field as 1, so that a missing year is 2001.
    let [first, second, third] = [0, 1, 2].map(|index| numbers.get(index).copied().unwrap_or(1.0));
    let [year, month, day] = match month {
        _ if !(1..=3).contains(&numbers.len()) => return None,
        Some(month) if is_day(first) => [second, month, first],
        Some(month) => [first, month, second],
        None if is_day(first) => [third, first, second],
        None => [first, second, third],
    };
    let century = if year < 50.0 {
        2000.0
    } else if year < 100.0 {
        1900.0
    } else {
        0.0
    };
    parsed.fields[..HOUR].copy_from_slice(&[year + century, month - 1.0, day]);
    Some(parsed)
}
