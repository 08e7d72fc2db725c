//! `localeCompare`.

use std::cell::RefCell;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;
use isocov_vm::{Args, Chars, JsResult, Value, Vm};

use super::this_string;
use crate::locale;

#[derive(Clone, Copy, Default, PartialEq)]
struct Options {
    locale: CollatorPreferences,
    is_numeric: Option<bool>,
    case_first: Option<CollationCaseFirst>,
    sensitivity: Option<(Strength, CaseLevel)>,
    ignores_punctuation: bool,
}

/// The last collator. A sort asks for the same one every time.
#[derive(Default)]
struct Recent(RefCell<Option<(Options, CollatorBorrowed<'static>)>>);

impl Options {
    /// <https://tc39.es/ecma402/#sec-intl.collator>
    fn read(vm: &mut Vm, locales: Value, options: Value) -> JsResult<Options> {
        use CollationCaseFirst::{False, Lower, Upper};
        const SENSITIVITIES: &[(&str, (Strength, CaseLevel))] = &[
            ("base", (Strength::Primary, CaseLevel::Off)),
            ("accent", (Strength::Secondary, CaseLevel::Off)),
            ("case", (Strength::Primary, CaseLevel::On)),
            ("variant", (Strength::Tertiary, CaseLevel::Off)),
        ];
        let tag = locale::first_locale(vm, locales)?.filter(|tag| tag != locale::DEFAULT);
        let locale = tag.map(|tag| Locale::try_from_str(&tag)).transpose();
        let locale = locale.map_err(|_| vm.range_error("Incorrect locale information provided"))?;
        let options = locale::Options::new(vm, options, "String.prototype.localeCompare")?;
        let cases = [("upper", Upper), ("lower", Lower), ("false", False)];
        Ok(Options {
            locale: locale.map(CollatorPreferences::from).unwrap_or_default(),
            is_numeric: options.flag(vm, "numeric")?,
            case_first: options.choice(vm, "caseFirst", &cases)?,
            sensitivity: options.choice(vm, "sensitivity", SENSITIVITIES)?,
            ignores_punctuation: options.flag(vm, "ignorePunctuation")? == Some(true),
        })
    }

    fn collator(self) -> CollatorBorrowed<'static> {
        let (mut preferences, mut options) = (self.locale, CollatorOptions::default());
        let ordering = |is_numeric| {
            if is_numeric {
                CollationNumericOrdering::True
            } else {
                CollationNumericOrdering::False
            }
        };
        preferences.numeric_ordering =
            self.is_numeric.map(ordering).or(preferences.numeric_ordering);
        preferences.case_first = self.case_first.or(preferences.case_first);
        (options.strength, options.case_level) = self.sensitivity.unzip();
        options.alternate_handling = self.ignores_punctuation.then_some(AlternateHandling::Shifted);
        CollatorBorrowed::try_new(preferences, options)
            .expect("every locale falls back to the root collation")
    }
}

/// <https://tc39.es/ecma402/#sup-String.prototype.localeCompare>
pub(super) fn locale_compare(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (left, right) = (this_string(vm, args, "localeCompare")?, args.get(0).to_string(vm)?);
    let options = Options::read(vm, args.get(1), args.get(2))?;
    let recent = vm.local::<Recent>();
    let mut recent = recent.0.borrow_mut();
    recent.take_if(|(used, _)| *used != options);
    let (_, collator) = recent.get_or_insert_with(|| (options, options.collator()));
    let order = match (left.chars(vm), right.chars(vm)) {
        (Chars::Latin1(left), Chars::Latin1(right)) => collator.compare_latin1(left, right),
        (Chars::Latin1(left), Chars::Utf16(right)) => collator.compare_latin1_utf16(left, right),
        (Chars::Utf16(left), Chars::Latin1(right)) => {
            collator.compare_latin1_utf16(right, left).reverse()
        }
        (Chars::Utf16(left), Chars::Utf16(right)) => collator.compare_utf16(left, right),
    };
    Ok(Value::int(order as i32))
}
