//! Announcing scripts, and handing out their text.

use isocov_compiler::{ByteOffset, ByteRange, Source};
use isocov_protocol::debugger::{
    Command, Enabled, ScriptFailedToParse, ScriptParsed, ScriptSource,
};
use isocov_protocol::{Empty, Error, Event, RequestId};
use isocov_vm::{ParseFailure, Script, ScriptId};
use sha2::{Digest, Sha256};

use super::runtime::context_aux_data;
use super::{CONTEXT_ID, wire_text};
use crate::inspector::{Client, Inspector};

pub fn serve(inspector: &Inspector, client: &Client, id: RequestId, command: Command) {
    match command {
        Command::Enable(_) => {
            if !client.has_debugger.replace(true) {
                for (id, url, script) in inspector.scripts.borrow().iter() {
                    client.notify(&describe(id, url, &script));
                }
            }
            client.answer(id, Ok(Enabled { debugger_id: inspector.isolate_id.clone() }));
        }
        Command::Disable(_) => {
            client.has_debugger.set(false);
            client.answer(id, Ok(Empty {}));
        }
        Command::GetScriptSource(params) => {
            client.answer(id, script_source(inspector, client, &params.script_id))
        }
    }
}

fn script_source(inspector: &Inspector, client: &Client, id: &str) -> Result<ScriptSource, Error> {
    if !client.has_debugger.get() {
        return Err(Error::server("Debugger agent is not enabled"));
    }
    let script = id.parse().ok().and_then(|id| inspector.scripts.borrow().get(id));
    let source = &script.ok_or_else(|| Error::server(format!("No script for id: {id}")))?.source;
    Ok(ScriptSource {
        script_source: wire_text(
            &source.original(ByteRange { start: ByteOffset(0), end: source.end() }),
        ),
    })
}

/// Says whether anybody was listening.
fn announce<E: Event>(inspector: &Inspector, event: impl FnOnce() -> E) -> bool {
    let event = std::cell::LazyCell::new(event);
    let clients = inspector.clients();
    clients
        .iter()
        .filter(|client| client.has_debugger.get())
        .map(|client| client.notify(&*event))
        .count()
        > 0
}

pub fn parsed(inspector: &Inspector, script: Script) {
    let is_announced = announce(inspector, || describe(script.id, &script.url, script.tables()));
    let is_worth_caching = is_announced || !script.url.is_empty();
    inspector.scripts.borrow_mut().add(
        script.id,
        script.url.clone(),
        script.tables(),
        is_worth_caching,
    );
}

pub fn failed_to_parse(inspector: &Inspector, failure: &ParseFailure) {
    announce(inspector, || {
        ScriptFailedToParse(describe_source(failure.id, &failure.url, &failure.source))
    });
}

fn describe(id: ScriptId, url: &str, script: &isocov_compiler::Script) -> ScriptParsed {
    ScriptParsed {
        source_map_url: Some(script.source_map_url.as_deref().unwrap_or_default().to_owned()),
        has_source_url: Some(script.source_url.is_some()),
        is_module: Some(script.module.is_some()),
        ..describe_source(id, url, &script.source)
    }
}

fn describe_source(id: ScriptId, url: &str, source: &Source) -> ScriptParsed {
    let end = source.location(source.end());
    ScriptParsed {
        script_id: id.to_string(),
        url: url.to_owned(),
        end_line: end.line,
        end_column: end.column,
        execution_context_id: CONTEXT_ID,
        hash: Sha256::digest(source.as_str()).iter().map(|byte| format!("{byte:02x}")).collect(),
        execution_context_aux_data: Some(context_aux_data()),
        length: Some(source.utf16_offset(source.end()).0),
        ..ScriptParsed::default()
    }
}
