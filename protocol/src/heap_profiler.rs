//! The garbage collector.

use crate::Empty;

domain! {
    "HeapProfiler"
    types {}
    results {}
    commands {
        "enable" Enable {} -> Empty;
        "disable" Disable {} -> Empty;
        "collectGarbage" CollectGarbage {} -> Empty;
    }
    events {}
}
