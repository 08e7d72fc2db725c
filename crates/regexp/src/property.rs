//! The sets behind `\p{...}`. The parser has already checked the spelling of names and values.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};

use crate::char_set::{CharSet, MAX_CODE_POINT};
use crate::class::ClassSet;

const EMOJI: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"));

/// Walking ICU4X's trie costs far more than filtering its ranges, and libraries name many categories.
static CATEGORIES: LazyLock<Vec<(RangeInclusive<u32>, GeneralCategory)>> = LazyLock::new(|| {
    let ranges = CodePointMapData::<GeneralCategory>::new().iter_ranges();
    ranges.map(|entry| (entry.range, entry.value)).collect()
});

/// <https://tc39.es/ecma262/#sec-runtime-semantics-unicodematchproperty-p>
pub(crate) fn of_characters(name: &str, value: Option<&str>) -> Option<CharSet> {
    let script = |value| PropertyParser::<Script>::new().get_strict(value);
    Some(match (name, value) {
        ("General_Category" | "gc", Some(value)) => {
            let group = PropertyParser::<GeneralCategoryGroup>::new().get_strict(value)?;
            let members = CATEGORIES.iter().filter(|(_, category)| group.contains(*category));
            members.map(|(range, _)| range.clone()).collect()
        }
        ("Script" | "sc", Some(value)) => {
            CodePointMapData::<Script>::new().iter_ranges_for_value(script(value)?).collect()
        }
        ("Script_Extensions" | "scx", Some(value)) => {
            ScriptWithExtensions::new().get_script_extensions_ranges(script(value)?).collect()
        }
        ("Any", _) => CharSet::new([(0, MAX_CODE_POINT)]),
        ("ASCII", _) => CharSet::new([(0, 0x7F)]),
        ("Assigned", _) => of_characters("gc", Some("Unassigned"))?.complement(),
        // ICU4X knows two names for each property, and this one has three.
        ("space", _) => of_characters("White_Space", None)?,
        _ => CodePointSetData::new_for_ecma262(name.as_bytes())?.iter_ranges().collect(),
    })
}

/// <https://tc39.es/ecma262/#table-binary-unicode-properties-of-strings>
pub(crate) fn of_strings(name: &str) -> ClassSet {
    let code_points = |text: &str| text.chars().map(u32::from).collect::<Vec<_>>();
    let all = name == "RGI_Emoji";
    let mut set = ClassSet::default();
    if all || name == "Basic_Emoji" {
        let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
        let basic = basic.to_code_point_inversion_list_string_list();
        set.chars = basic.code_points().iter_ranges().collect();
        set.strings.extend(basic.strings().iter().map(code_points));
    }
    set.strings.extend(EMOJI.lines().map(code_points).filter(|sequence| {
        sequence_property(sequence).is_some_and(|property| all || property == name)
    }));
    set
}

/// The property of an emoji that is not basic. <https://unicode.org/reports/tr51/#Emoji_Sets>
fn sequence_property(sequence: &[u32]) -> Option<&'static str> {
    match sequence {
        _ if sequence.contains(&0x200D) => Some("RGI_Emoji_ZWJ_Sequence"),
        [.., 0x20E3] => Some("Emoji_Keycap_Sequence"),
        [.., 0xE007F] => Some("RGI_Emoji_Tag_Sequence"),
        [_, 0x1F1E6..=0x1F1FF] => Some("RGI_Emoji_Flag_Sequence"),
        [_, 0x1F3FB..=0x1F3FF] => Some("RGI_Emoji_Modifier_Sequence"),
        _ => None,
    }
}
