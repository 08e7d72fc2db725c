//! `console.table`.

use isocov_builtins::collection::{Collection, Map, Set};
use isocov_vm::{JsResult, Object, RootedVec, Value, Vm};
use unicode_width::UnicodeWidthStr;

use crate::errors::invalid_argument;
use crate::inspect::Options;

/// A heading, and then a cell for each row. Trailing empty cells may be missing.
type Column = Vec<String>;

pub fn render(vm: &mut Vm, data: Object, filter: Value) -> JsResult<String> {
    if !filter.is_undefined() && filter.as_array().is_none() {
        return Err(invalid_argument(vm, "properties", "an instance of Array", filter));
    }
    let columns = if let Some(map) = data.downcast::<Map>() {
        collection_columns(vm, &*map, true)?
    } else if let Some(set) = data.downcast::<Set>() {
        collection_columns(vm, &*set, false)?
    } else {
        object_columns(vm, data, filter.as_object())?
    };
    Ok(draw(&columns))
}

fn cell(vm: &mut Vm, value: Value) -> JsResult<String> {
    let record = value.as_object().filter(|it| it.as_array().is_none() && !it.is_callable());
    let key_count =
        record.map(|record| record.enumerable_names(vm)).transpose()?.map_or(0, |it| it.len());
    let depth = if key_count > 2 { -1 } else { 0 };
    Options { depth, most_items: 3, line_width: usize::MAX, ..Options::default() }
        .inspect(vm, value)
}

fn collection_columns(
    vm: &mut Vm,
    collection: &impl Collection,
    has_keys: bool,
) -> JsResult<Vec<Column>> {
    let entries = RootedVec::collect(
        vm,
        collection.table().entries(vm).flat_map(|(key, value)| [key, value]),
    );
    let [mut indices, mut keys, mut values] =
        ["(iteration index)", "Key", "Values"].map(|it| vec![it.to_owned()]);
    for (index, &[key, value]) in entries.as_chunks().0.iter().enumerate() {
        indices.push(index.to_string());
        keys.extend(has_keys.then(|| cell(vm, key)).transpose()?);
        values.push(cell(vm, value)?);
    }
    Ok(if has_keys { vec![indices, keys, values] } else { vec![indices, values] })
}

fn put(column: &mut Column, row: usize, text: String) {
    column.resize(row, String::new());
    column.push(text);
}

fn object_columns(vm: &mut Vm, data: Object, filter: Option<Object>) -> JsResult<Vec<Column>> {
    let (mut indices, mut values) = (vec!["(index)".to_owned()], vec!["Values".to_owned()]);
    // Its keys are the headings, in the order of properties, and its values index `named`.
    let (headings, mut named) = (Object::with_prototype(vm, None), Vec::<Column>::new());
    for (index, row) in data.enumerable_names(vm)?.into_iter().zip(1..) {
        let key = index.to_property_key(vm)?;
        indices.push(key.to_text(vm));
        let item = data.get(vm, key)?;
        let names = match (filter, item.as_object()) {
            (Some(filter), _) => filter.list_from_array_like(vm)?,
            (None, Some(record)) => record.enumerable_names(vm)?,
            (None, None) => {
                put(&mut values, row, cell(vm, item)?);
                continue;
            }
        };
        for name in names {
            let key = name.to_property_key(vm)?;
            let column = headings.get(vm, key)?.as_int().map_or(named.len(), |it| it as usize);
            if column == named.len() {
                headings.set(vm, key, column)?;
                named.push(vec![key.to_text(vm)]);
            }
            if let Some(record) = item.as_object()
                && record.has_own_property(vm, key)?
            {
                let value = record.get(vm, key)?;
                put(&mut named[column], row, cell(vm, value)?);
            }
        }
    }
    let order = headings
        .ordinary_own_keys(vm)
        .into_iter()
        .filter_map(|key| headings.peek(vm, key)?.as_int());
    let named = order.map(|column| std::mem::take(&mut named[column as usize]));
    Ok([indices].into_iter().chain(named).chain((values.len() > 1).then_some(values)).collect())
}

fn draw(columns: &[Column]) -> String {
    let width = |column: &Column| column.iter().map(|cell| cell.width()).max().unwrap_or(0);
    let widths: Vec<_> = columns.iter().map(width).collect();
    let rule = |left, joint, right| {
        let spans: Vec<_> = widths.iter().map(|width| "─".repeat(width + 2)).collect();
        format!("{left}{}{right}", spans.join(joint))
    };
    let line = |row: usize| {
        let cells = columns.iter().zip(&widths).map(|(column, width)| {
            let cell = column.get(row).map_or("", String::as_str);
            format!("│ {cell}{} ", " ".repeat(width - cell.width()))
        });
        cells.collect::<String>() + "│"
    };
    let mut lines = vec![rule("┌", "┬", "┐"), line(0), rule("├", "┼", "┤")];
    lines.extend((1..columns[0].len()).map(line));
    lines.push(rule("└", "┴", "┘"));
    lines.join("\n")
}
