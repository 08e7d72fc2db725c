//! An error shows as its stack, with the properties that the stack does not tell.

use isocov_vm::{IntoKey, JsResult, Object, PropertyKey, RootedVec, Vm, atom};

use super::naming::Names;

const FRAME_START: &str = "\n    at";
/// Fewer frames in common with the cause than this are left as they are.
const SHORTEST_FOLD: usize = 4;

/// A property as a string. A getter that throws must not hide the error.
fn text_of(vm: &mut Vm, error: Object, key: PropertyKey) -> JsResult<Option<String>> {
    let text =
        error.get(vm, key).and_then(|it| it.defined().map(|it| it.to_string(vm)).transpose());
    Ok(vm.catch(text)?.ok().flatten().map(|text| text.to_text(vm)))
}

/// The text of the error. It also edits the keys that are to be listed after it.
pub fn describe(
    vm: &mut Vm,
    error: Object,
    names: &Names,
    keys: &mut RootedVec<PropertyKey>,
) -> JsResult<String> {
    let name = text_of(vm, error, atom::NAME)?.unwrap_or_else(|| "Error".to_owned());
    let message = text_of(vm, error, atom::MESSAGE)?.unwrap_or_default();
    let stack = text_of(vm, error, atom::STACK)?.filter(|stack| !stack.is_empty());
    let stack = stack.unwrap_or_else(|| {
        let separator = if name.is_empty() || message.is_empty() { "" } else { ": " };
        format!("{name}{separator}{message}")
    });
    let is_told = |key: &PropertyKey| {
        *key == atom::STACK
            || (*key == atom::NAME && stack.contains(&name))
            || (*key == atom::MESSAGE && stack.contains(&message))
    };
    *keys = RootedVec::collect(vm, keys.iter().copied().filter(|key| !is_told(key)));
    for key in [atom::CAUSE, "errors".into_key(vm)] {
        let value = error.ordinary_get_own_property(vm, key).and_then(|property| property.value());
        if value.is_some_and(|it| key == atom::CAUSE || it.as_array().is_some())
            && !keys.contains(&key)
        {
            keys.push(vm, key);
        }
    }
    let stack = with_class_name(stack, &name, &names.title(error, None));
    let after_message = stack.find(&message).map_or(0, |at| at + message.len());
    let Some(start) = stack[after_message..].find(FRAME_START) else {
        return Ok(format!("[{stack}]"));
    };
    let (summary, frames) = stack.split_at(after_message + start + 1);
    let cause = error.peek(vm, atom::CAUSE).and_then(|cause| cause.as_object());
    let cause_stack =
        cause.filter(|it| it.is_error()).map(|it| text_of(vm, it, atom::STACK)).transpose()?;
    Ok(summary.to_owned() + &fold_frames(frames, &cause_stack.flatten().unwrap_or_default()))
}

/// A subclass that sets no `name` has its parent's in the stack.
fn with_class_name(stack: String, name: &str, title: &str) -> String {
    match stack.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with([':', '\n'])) {
        Some(rest) if name.ends_with("Error") && title.contains(name) => format!("{title}{rest}"),
        Some(rest) if name.ends_with("Error") => format!("{title} [{name}]{rest}"),
        _ => stack,
    }
}

/// Shortens the first long run of frames that the cause has too.
fn fold_frames(frames: &str, cause_stack: &str) -> String {
    let mut lines: Vec<_> = frames.split('\n').collect();
    let theirs: Vec<_> = cause_stack.lines().collect();
    let shared = (0..lines.len()).find_map(|start| {
        let matched = theirs.iter().skip_while(|line| **line != lines[start]);
        let count = lines[start..].iter().zip(matched).take_while(|(a, b)| a == b).count();
        (count >= SHORTEST_FOLD).then(|| start + 1..start + count - 1)
    });
    let Some(hidden) = shared else { return frames.to_owned() };
    let note = format!("    ... {} lines matching cause stack trace ...", hidden.len());
    lines.splice(hidden, [note.as_str()]);
    lines.join("\n")
}
