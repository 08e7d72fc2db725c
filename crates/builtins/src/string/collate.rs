//! `localeCompare`, always in the order of en-US.

use std::cell::RefCell;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use isocov_vm::{Args, Chars, JsResult, Value, Vm};

use super::this_string;
use crate::locale;

#[derive(Clone, Copy, Default, PartialEq)]
struct Options {
    is_numeric: bool,
    case_first: Option<CollationCaseFirst>,
    sensitivity: Option<(Strength, CaseLevel)>,
    ignores_punctuation: bool,
}

/// The last collator. A sort asks for the same one every time.
#[derive(Default)]
struct Recent(RefCell<Option<(Options, CollatorBorrowed<'static>)>>);

impl Options {
    /// <https://tc39.es/ecma402/#sec-intl.collator>
    fn read(vm: &mut Vm, options: Value) -> JsResult<Options> {
        use CollationCaseFirst::{False, Lower, Upper};
        const SENSITIVITIES: &[(&str, (Strength, CaseLevel))] = &[
            ("base", (Strength::Primary, CaseLevel::Off)),
            ("accent", (Strength::Secondary, CaseLevel::Off)),
            ("case", (Strength::Primary, CaseLevel::On)),
            ("variant", (Strength::Tertiary, CaseLevel::Off)),
        ];
        let options = locale::Options::new(vm, options, "String.prototype.localeCompare")?;
        let cases = [("upper", Upper), ("lower", Lower), ("false", False)];
        Ok(Options {
            is_numeric: options.flag(vm, "numeric")? == Some(true),
            case_first: options.choice(vm, "caseFirst", &cases)?,
            sensitivity: options.choice(vm, "sensitivity", SENSITIVITIES)?,
            ignores_punctuation: options.flag(vm, "ignorePunctuation")? == Some(true),
        })
    }

    fn collator(self) -> CollatorBorrowed<'static> {
        let (mut preferences, mut options) =
            (CollatorPreferences::default(), CollatorOptions::default());
        preferences.numeric_ordering = self.is_numeric.then_some(CollationNumericOrdering::True);
        preferences.case_first = self.case_first;
        (options.strength, options.case_level) = self.sensitivity.unzip();
        options.alternate_handling = self.ignores_punctuation.then_some(AlternateHandling::Shifted);
        CollatorBorrowed::try_new(preferences, options).expect("the root collation is compiled in")
    }
}

/// <https://tc39.es/ecma402/#sup-String.prototype.localeCompare>
pub(super) fn locale_compare(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (left, right) = (this_string(vm, args, "localeCompare")?, args.get(0).to_string(vm)?);
    let options = Options::read(vm, args.get(2))?;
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
