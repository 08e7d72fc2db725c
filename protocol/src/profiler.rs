//! Coverage.

use crate::runtime::ScriptId;
use crate::{Empty, JsString};

domain! {
    "Profiler"
    types {
        /// Offsets are in UTF-16 code units, and the end is exclusive.
        CoverageRange { start_offset: u32, end_offset: u32, count: u64 }
        FunctionCoverage {
            function_name: JsString,
            ranges: Vec<CoverageRange>,
            is_block_coverage: bool,
        }
        ScriptCoverage { script_id: ScriptId, url: String, functions: Vec<FunctionCoverage> }
    }
    results {
        /// Timestamps in this domain are monotonic seconds.
        CoverageStarted { timestamp: f64 }
        PreciseCoverage { result: Vec<ScriptCoverage>, timestamp: f64 }
        BestEffortCoverage { result: Vec<ScriptCoverage> }
    }
    commands {
        "enable" Enable {} -> Empty;
        "disable" Disable {} -> Empty;
        "startPreciseCoverage" StartPreciseCoverage {
            call_count: Option<bool>,
            detailed: Option<bool>,
            allow_triggered_updates: Option<bool>,
        } -> CoverageStarted;
        "takePreciseCoverage" TakePreciseCoverage {} -> PreciseCoverage;
        "stopPreciseCoverage" StopPreciseCoverage {} -> Empty;
        "getBestEffortCoverage" GetBestEffortCoverage {} -> BestEffortCoverage;
    }
    events {}
}
