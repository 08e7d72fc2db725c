//! Scripts and their sources.

use crate::runtime::{ExecutionContextId, ScriptId};
use crate::{Empty, JsString, JsonObject};

domain! {
    "Debugger"
    types {}
    results {
        Enabled { debugger_id: String }
        ScriptSource { script_source: JsString }
    }
    commands {
        "enable" Enable {} -> Enabled;
        "disable" Disable {} -> Empty;
        "getScriptSource" GetScriptSource { script_id: ScriptId } -> ScriptSource;
    }
    events {
        "scriptParsed" ScriptParsed {
            script_id: ScriptId,
            url: String,
            start_line: u32,
            start_column: u32,
            end_line: u32,
            end_column: u32,
            execution_context_id: ExecutionContextId,
            /// The SHA-256 of the source, in hexadecimal.
            hash: String,
            build_id: String,
            execution_context_aux_data: Option<JsonObject>,
            source_map_url as "sourceMapURL": Option<String>,
            has_source_url as "hasSourceURL": Option<bool>,
            is_module: Option<bool>,
            /// In UTF-16 code units. The DevTools Coverage panel sizes the script by it.
            length: Option<u32>,
        }
        "scriptFailedToParse" ScriptFailedToParse(ScriptParsed)
    }
}
