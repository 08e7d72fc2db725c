//! Running code, and looking at its values.

use crate::{Empty, JsString, Json, JsonObject};

pub type ExecutionContextId = u32;
pub type RemoteObjectId = String;
pub type ScriptId = String;

choice! {
    RemoteType {
        Undefined = "undefined",
        Object = "object",
        Function = "function",
        String = "string",
        Number = "number",
        Boolean = "boolean",
        Symbol = "symbol",
        BigInt = "bigint",
    }
}

choice! {
    RemoteSubtype {
        Null = "null",
        Array = "array",
        RegExp = "regexp",
        Date = "date",
        Map = "map",
        Set = "set",
        WeakMap = "weakmap",
        WeakSet = "weakset",
        Iterator = "iterator",
        Generator = "generator",
        Error = "error",
        Proxy = "proxy",
        Promise = "promise",
        TypedArray = "typedarray",
        ArrayBuffer = "arraybuffer",
        DataView = "dataview",
    }
}

choice! {
    ConsoleCall {
        Log = "log",
        Debug = "debug",
        Info = "info",
        Error = "error",
        Warning = "warning",
        Dir = "dir",
        DirXml = "dirxml",
        Table = "table",
        Trace = "trace",
        Clear = "clear",
        StartGroup = "startGroup",
        StartGroupCollapsed = "startGroupCollapsed",
        EndGroup = "endGroup",
        Assert = "assert",
        Count = "count",
        TimeEnd = "timeEnd",
    }
}

domain! {
    "Runtime"
    types {
        RemoteObject {
            kind as "type": RemoteType,
            subtype: Option<RemoteSubtype>,
            class_name: Option<JsString>,
            #[serde(default, deserialize_with = "crate::schema::keep_null")]
            value: Option<Json>,
            /// `-0`, `NaN`, an infinity, or a BigInt literal.
            unserializable_value: Option<String>,
            description: Option<JsString>,
            object_id: Option<RemoteObjectId>,
        }
        /// With no field set, it is `undefined`.
        CallArgument {
            #[serde(default, deserialize_with = "crate::schema::keep_null")]
            value: Option<Json>,
            unserializable_value: Option<String>,
            object_id: Option<RemoteObjectId>,
        }
        PropertyDescriptor {
            name: JsString,
            value: Option<RemoteObject>,
            writable: Option<bool>,
            get: Option<RemoteObject>,
            set: Option<RemoteObject>,
            configurable: bool,
            enumerable: bool,
            is_own: Option<bool>,
            symbol: Option<RemoteObject>,
        }
        InternalPropertyDescriptor { name: String, value: Option<RemoteObject> }
        ExecutionContextDescription {
            id: ExecutionContextId,
            origin: String,
            name: String,
            unique_id: String,
            aux_data: Option<JsonObject>,
        }
        /// Lines and columns start at zero, here and in `CallFrame`.
        ExceptionDetails {
            exception_id: u32,
            text: JsString,
            line_number: u32,
            column_number: u32,
            script_id: Option<ScriptId>,
            url: Option<String>,
            stack_trace: Option<StackTrace>,
            exception: Option<RemoteObject>,
            execution_context_id: Option<ExecutionContextId>,
        }
        CallFrame {
            function_name: JsString,
            script_id: ScriptId,
            url: String,
            line_number: u32,
            column_number: u32,
        }
        StackTrace { call_frames: Vec<CallFrame> }
    }
    results {
        Evaluation { result: RemoteObject, exception_details: Option<ExceptionDetails> }
        Compilation { script_id: Option<ScriptId>, exception_details: Option<ExceptionDetails> }
        Properties {
            result: Vec<PropertyDescriptor>,
            internal_properties: Option<Vec<InternalPropertyDescriptor>>,
            exception_details: Option<ExceptionDetails>,
        }
        LexicalNames { names: Vec<JsString> }
        IsolateId { id: String }
        /// In bytes.
        HeapUsage {
            used_size: f64,
            total_size: f64,
            embedder_heap_used_size: f64,
            backing_storage_size: f64,
        }
    }
    commands {
        "enable" Enable {} -> Empty;
        "disable" Disable {} -> Empty;
        "evaluate" Evaluate {
            expression: JsString,
            object_group: Option<String>,
            context_id: Option<ExecutionContextId>,
            unique_context_id: Option<String>,
            return_by_value: Option<bool>,
            await_promise: Option<bool>,
            /// DevTools sets it to evaluate what the user is still typing.
            throw_on_side_effect: Option<bool>,
            /// In milliseconds.
            timeout: Option<f64>,
        } -> Evaluation;
        "awaitPromise" AwaitPromise {
            promise_object_id: RemoteObjectId,
            return_by_value: Option<bool>,
        } -> Evaluation;
        "compileScript" CompileScript {
            expression: JsString,
            source_url as "sourceURL": String,
            persist_script: bool,
            execution_context_id: Option<ExecutionContextId>,
        } -> Compilation;
        "runScript" RunScript {
            script_id: ScriptId,
            execution_context_id: Option<ExecutionContextId>,
            object_group: Option<String>,
            return_by_value: Option<bool>,
            await_promise: Option<bool>,
        } -> Evaluation;
        "callFunctionOn" CallFunctionOn {
            function_declaration: JsString,
            object_id: Option<RemoteObjectId>,
            arguments: Option<Vec<CallArgument>>,
            execution_context_id: Option<ExecutionContextId>,
            unique_context_id: Option<String>,
            object_group: Option<String>,
            return_by_value: Option<bool>,
            await_promise: Option<bool>,
            throw_on_side_effect: Option<bool>,
        } -> Evaluation;
        "getProperties" GetProperties {
            object_id: RemoteObjectId,
            own_properties: Option<bool>,
            accessor_properties_only: Option<bool>,
            non_indexed_properties_only: Option<bool>,
        } -> Properties;
        "releaseObject" ReleaseObject { object_id: RemoteObjectId } -> Empty;
        "releaseObjectGroup" ReleaseObjectGroup { object_group: String } -> Empty;
        "terminateExecution" TerminateExecution {} -> Empty;
        "runIfWaitingForDebugger" RunIfWaitingForDebugger {} -> Empty;
        "discardConsoleEntries" DiscardConsoleEntries {} -> Empty;
        "globalLexicalScopeNames" GlobalLexicalScopeNames {
            execution_context_id: Option<ExecutionContextId>,
        } -> LexicalNames;
        "getIsolateId" GetIsolateId {} -> IsolateId;
        "getHeapUsage" GetHeapUsage {} -> HeapUsage;
    }
    events {
        "executionContextCreated" ExecutionContextCreated { context: ExecutionContextDescription }
        "consoleAPICalled" ConsoleApiCalled {
            kind as "type": ConsoleCall,
            args: Vec<RemoteObject>,
            execution_context_id: ExecutionContextId,
            /// Milliseconds since the Unix epoch, here and in `ExceptionThrown`.
            timestamp: f64,
            stack_trace: Option<StackTrace>,
        }
        "exceptionThrown" ExceptionThrown { timestamp: f64, exception_details: ExceptionDetails }
    }
}
