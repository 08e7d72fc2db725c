//! `toLocaleString` of numbers and BigInts.

use std::ops::RangeInclusive;

use fixed_decimal::{Decimal, Sign, SignDisplay, SignedRoundingMode, UnsignedRoundingMode};
use icu_decimal::DecimalFormatter;
use icu_decimal::options::GroupingStrategy;
use isocov_vm::{Args, JsResult, Value, Vm};

use super::{Options, currency, out_of_range};
use crate::bigint::this_bigint;
use crate::number::this_number;

const SHORT_SCALES: &[&str] = &["", "K", "M", "B", "T"];
const LONG_SCALES: &[&str] = &["", " thousand", " million", " billion", " trillion"];

enum Style {
    Decimal,
    Percent,
    Currency { symbol: String, fraction_digits: i16, is_accounting: bool },
}

#[derive(Clone, Copy)]
enum Precision {
    Fraction {
        least: i16,
        most: i16,
    },
    Significant {
        least: i16,
        most: i16,
    },
    /// A whole number, or two significant digits if that shows more.
    Compact,
}

struct Format {
    style: Style,
    /// The names of the powers of 1000 by which a number may be divided.
    scales: &'static [&'static str],
    integer_digits: i16,
    precision: Precision,
    rounding: SignedRoundingMode,
    strips_zero_fraction: bool,
    grouping: GroupingStrategy,
    sign: SignDisplay,
}

/// <https://tc39.es/ecma402/#sup-number.prototype.tolocalestring>
pub fn format_number(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let number = this_number(vm, args, "toLocaleString")?;
    let method = "Number.prototype.toLocaleString";
    let options = Options::for_formatting(vm, args.get(0), args.get(1), method)?;
    let format = Format::read(vm, options)?;
    let text = if number.is_nan() {
        format.decorate(Decimal::from(0).with_sign_display(format.sign).sign, "NaN", "")
    } else if number.is_infinite() {
        let unit = Decimal::from(number.signum() as i8);
        format.decorate(unit.with_sign_display(format.sign).sign, "∞", "")
    } else {
        // Unlike `toFixed`, this rounds the shortest digits and not the exact value.
        format.apply(number.to_string().parse().expect("a finite number prints as a decimal"))
    };
    Ok(vm.string(&text).into())
}

/// <https://tc39.es/ecma402/#sup-bigint.prototype.tolocalestring>
pub fn format_bigint(vm: &mut Vm, args: Args) -> JsResult<Value> {
    // A `Decimal` holds 32,767 digits.
    const MOST_BITS: u64 = 100_000;
    let value = this_bigint(vm, args, "toLocaleString")?;
    let method = "BigInt.prototype.toLocaleString";
    let options = Options::for_formatting(vm, args.get(0), args.get(1), method)?;
    let format = Format::read(vm, options)?;
    if value.bits() > MOST_BITS {
        return Err(options.unsupported(vm, format!("more than {MOST_BITS} bits")));
    }
    let number = value.to_str_radix(10).parse().expect("the digits fit in a decimal");
    Ok(vm.string(&format.apply(number)).into())
}

impl Style {
    /// <https://tc39.es/ecma402/#sec-setnumberformatunitoptions>
    fn read(vm: &mut Vm, options: Options) -> JsResult<Style> {
        let styles = ["decimal", "percent", "currency", "unit"].map(|style| (style, style));
        let style = options.choice(vm, "style", &styles)?;
        let code = options.text(vm, "currency")?;
        if let Some(code) = &code
            && (code.len() != 3 || !code.bytes().all(|byte| byte.is_ascii_alphabetic()))
        {
            return Err(vm.range_error(format!("Invalid currency code : {code}")));
        }
        let code = match (style, code) {
            (Some("currency"), Some(code)) => code.to_ascii_uppercase(),
            (Some("currency"), None) => {
                return Err(vm.type_error("Currency code is required with currency style."));
            }
            (Some("unit"), _) => return Err(options.unsupported(vm, "the option style: \"unit\"")),
            (Some("percent"), _) => return Ok(Style::Percent),
            _ => return Ok(Style::Decimal),
        };
        let displays = ["code", "symbol", "narrowSymbol"];
        let symbol = match options.allow_only(vm, "currencyDisplay", &displays)? {
            Some("code") => &code,
            Some("narrowSymbol") => currency::narrow_symbol(&code).ok_or_else(|| {
                options.unsupported(vm, format!("currencyDisplay: \"narrowSymbol\" for {code}"))
            })?,
            _ => currency::symbol(&code),
        };
        let signs = [("standard", false), ("accounting", true)];
        Ok(Style::Currency {
            symbol: symbol.to_owned(),
            fraction_digits: currency::fraction_digits(&code),
            is_accounting: options.choice(vm, "currencySign", &signs)? == Some(true),
        })
    }
}

/// The least and the most digits of one kind, if either is given.
fn read_bounds(
    vm: &mut Vm,
    options: Options,
    [least_name, most_name]: [&str; 2],
    range: RangeInclusive<i16>,
    default: (i16, i16),
) -> JsResult<Option<(i16, i16)>> {
    match (options.count(vm, least_name, range.clone())?, options.count(vm, most_name, range)?) {
        (None, None) => Ok(None),
        (Some(least), None) => Ok(Some((least, default.1.max(least)))),
        (None, Some(most)) => Ok(Some((default.0.min(most), most))),
        (Some(least), Some(most)) if least <= most => Ok(Some((least, most))),
        _ => Err(out_of_range(vm, most_name)),
    }
}

impl Precision {
    /// <https://tc39.es/ecma402/#sec-setnfdigitoptions>
    fn read(vm: &mut Vm, options: Options, style: &Style, is_compact: bool) -> JsResult<Self> {
        options.allow_only(vm, "roundingIncrement", &["1"])?;
        options.allow_only(vm, "roundingPriority", &["auto"])?;
        let names = ["minimumSignificantDigits", "maximumSignificantDigits"];
        if let Some((least, most)) = read_bounds(vm, options, names, 1..=21, (1, 21))? {
            return Ok(Precision::Significant { least, most });
        }
        let default = match *style {
            Style::Currency { fraction_digits, .. } if !is_compact => {
                (fraction_digits, fraction_digits)
            }
            Style::Percent => (0, 0),
            _ => (0, 3),
        };
        let names = ["minimumFractionDigits", "maximumFractionDigits"];
        let bounds = read_bounds(vm, options, names, 0..=100, default)?;
        Ok(match bounds.or((!is_compact).then_some(default)) {
            Some((least, most)) => Precision::Fraction { least, most },
            None => Precision::Compact,
        })
    }
}

fn read_rounding(vm: &mut Vm, options: Options) -> JsResult<SignedRoundingMode> {
    use SignedRoundingMode::{Ceil, Floor, HalfCeil, HalfFloor, Unsigned};
    use UnsignedRoundingMode::{Expand, HalfEven, HalfExpand, HalfTrunc, Trunc};
    const MODES: &[(&str, SignedRoundingMode)] = &[
        ("ceil", Ceil),
        ("floor", Floor),
        ("expand", Unsigned(Expand)),
        ("trunc", Unsigned(Trunc)),
        ("halfCeil", HalfCeil),
        ("halfFloor", HalfFloor),
        ("halfExpand", Unsigned(HalfExpand)),
        ("halfTrunc", Unsigned(HalfTrunc)),
        ("halfEven", Unsigned(HalfEven)),
    ];
    Ok(options.choice(vm, "roundingMode", MODES)?.unwrap_or(Unsigned(HalfExpand)))
}

/// <https://tc39.es/ecma402/#sec-getbooleanorstringnumberformatoption>
fn read_grouping(vm: &mut Vm, options: Options, is_compact: bool) -> JsResult<GroupingStrategy> {
    use GroupingStrategy::{Always, Auto, Min2, Never};
    let default = if is_compact { Min2 } else { Auto };
    let named =
        [("min2", Min2), ("auto", Auto), ("always", Always), ("true", default), ("false", default)];
    match options.get(vm, "useGrouping")? {
        None => Ok(default),
        Some(given) if !given.to_boolean() => Ok(Never),
        Some(given) if given.as_bool().is_some() => Ok(Always),
        Some(given) => options.choose(vm, "useGrouping", given, &named),
    }
}

impl Format {
    /// <https://tc39.es/ecma402/#sec-intl.numberformat>
    fn read(vm: &mut Vm, options: Options) -> JsResult<Format> {
        const ZEROS: &[(&str, bool)] = &[("auto", false), ("stripIfInteger", true)];
        const SIGNS: &[(&str, SignDisplay)] = &[
            ("auto", SignDisplay::Auto),
            ("never", SignDisplay::Never),
            ("always", SignDisplay::Always),
            ("exceptZero", SignDisplay::ExceptZero),
            ("negative", SignDisplay::Negative),
        ];
        let style = Style::read(vm, options)?;
        let is_compact =
            options.allow_only(vm, "notation", &["standard", "compact"])? == Some("compact");
        let lengths = [("short", SHORT_SCALES), ("long", LONG_SCALES)];
        let scales = match (options.choice(vm, "compactDisplay", &lengths)?, &style) {
            _ if !is_compact => &[""],
            (None, _) | (_, Style::Currency { .. }) => SHORT_SCALES,
            (Some(scales), _) => scales,
        };
        Ok(Format {
            integer_digits: options.count(vm, "minimumIntegerDigits", 1..=21)?.unwrap_or(1),
            precision: Precision::read(vm, options, &style, is_compact)?,
            rounding: read_rounding(vm, options)?,
            strips_zero_fraction: options.choice(vm, "trailingZeroDisplay", ZEROS)? == Some(true),
            grouping: read_grouping(vm, options, is_compact)?,
            sign: options.choice(vm, "signDisplay", SIGNS)?.unwrap_or(SignDisplay::Auto),
            style,
            scales,
        })
    }

    /// Divides by a power of 1000, rounds, and pads the fraction.
    fn round(&self, mut number: Decimal, scale: i16) -> Decimal {
        number.multiply_pow10(-3 * scale);
        let magnitude = number.nonzero_magnitude_start();
        let last = match self.precision {
            Precision::Fraction { most, .. } => -most,
            Precision::Significant { most, .. } => magnitude + 1 - most,
            Precision::Compact => (magnitude - 1).min(0),
        };
        number.round_with_mode(last, self.rounding);
        number.trim_end();
        match self.precision {
            Precision::Fraction { least, .. } => number.pad_end(-least),
            Precision::Significant { least, .. } => {
                let last = number.nonzero_magnitude_start() + 1 - least;
                number.pad_end(last.min(0));
            }
            Precision::Compact => {}
        }
        if self.strips_zero_fraction {
            number.trim_end_if_integer();
        }
        number
    }

    fn apply(&self, mut number: Decimal) -> String {
        if matches!(self.style, Style::Percent) {
            number.multiply_pow10(2);
        }
        let largest_scale = self.scales.len() as i16 - 1;
        let mut scale = (number.nonzero_magnitude_start() / 3).clamp(0, largest_scale);
        let mut rounded = self.round(number.clone(), scale);
        if scale < largest_scale && rounded.nonzero_magnitude_start() >= 3 {
            scale += 1;
            rounded = self.round(number, scale);
        }
        rounded.trim_start();
        rounded.pad_start(self.integer_digits);
        rounded.apply_sign_display(self.sign);
        let sign = std::mem::replace(&mut rounded.sign, Sign::None);
        let formatter = DecimalFormatter::try_new(Default::default(), self.grouping.into())
            .expect("the root locale, whose separators are those of en-US, is compiled in");
        let digits = formatter.format(&rounded);
        self.decorate(sign, &digits.to_string(), self.scales[scale as usize])
    }

    fn decorate(&self, sign: Sign, digits: &str, scale: &str) -> String {
        let (before, after) = match (sign, &self.style) {
            (Sign::Negative, Style::Currency { is_accounting: true, .. }) if scale.is_empty() => {
                ("(", ")")
            }
            (Sign::Negative, _) => ("-", ""),
            (Sign::Positive, _) => ("+", ""),
            (Sign::None, _) => ("", ""),
        };
        match &self.style {
            Style::Decimal => format!("{before}{digits}{scale}"),
            Style::Percent => format!("{before}{digits}{scale}%"),
            Style::Currency { symbol, .. } => {
                let is_spaced = symbol.ends_with(|last: char| last.is_alphabetic() || last == '.')
                    && digits.starts_with(|first: char| first.is_ascii_digit());
                let space = if is_spaced { "\u{A0}" } else { "" };
                format!("{before}{symbol}{space}{digits}{scale}{after}")
            }
        }
    }
}
