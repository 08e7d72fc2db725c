//! Writes the replies that carry coverage straight from the counts.
//!
//! They run to megabytes, and building their records first doubles the time of a take.

use serde::Serialize;

use crate::profiler::CoverageRange;
use crate::{JsString, RequestId};

/// Gives the same text as `reply` does for `PreciseCoverage` or `BestEffortCoverage`.
pub struct CoverageReply(Vec<u8>);

impl CoverageReply {
    /// `functions` and `ranges` are totals, for reserving room.
    pub fn new(id: RequestId, functions: usize, ranges: usize) -> Self {
        let mut reply = CoverageReply(Vec::with_capacity(256 + functions * 100 + ranges * 64));
        reply.field(r#"{"id":"#, &id).text(r#","result":{"result":["#);
        reply
    }

    #[inline]
    fn text(&mut self, json: &str) -> &mut Self {
        self.0.extend_from_slice(json.as_bytes());
        self
    }

    #[inline]
    fn field(&mut self, prefix: &str, value: &(impl Serialize + ?Sized)) -> &mut Self {
        serde_json::to_writer(&mut self.text(prefix).0, value).expect("memory can be written to");
        self
    }

    /// Ends a list, each of whose items has left a comma behind.
    #[inline]
    fn end_list(&mut self) -> &mut Self {
        self.0.pop_if(|last| *last == b',');
        self.text("]")
    }

    pub fn script(&mut self, id: &str, url: &str, write_functions: impl FnOnce(&mut Self)) {
        write_functions(
            self.field(r#"{"scriptId":"#, id).field(r#","url":"#, url).text(r#","functions":["#),
        );
        self.end_list().text("},");
    }

    pub fn function(
        &mut self,
        name: &JsString,
        ranges: impl Iterator<Item = CoverageRange>,
        is_block_coverage: bool,
    ) {
        self.field(r#"{"functionName":"#, name).text(r#","ranges":["#);
        for CoverageRange { start_offset, end_offset, count } in ranges {
            self.field(r#"{"startOffset":"#, &start_offset)
                .field(r#","endOffset":"#, &end_offset)
                .field(r#","count":"#, &count)
                .text("},");
        }
        self.end_list().field(r#","isBlockCoverage":"#, &is_block_coverage).text("},");
    }

    pub fn finish(mut self, timestamp: Option<f64>) -> String {
        self.end_list();
        if let Some(timestamp) = timestamp {
            self.field(r#","timestamp":"#, &timestamp);
        }
        self.text("}}");
        String::from_utf8(self.0).expect("JSON is UTF-8")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::profiler::{BestEffortCoverage, FunctionCoverage, PreciseCoverage, ScriptCoverage};

    #[test]
    fn it_writes_what_the_definition_does() {
        let range = CoverageRange { start_offset: 1, end_offset: 2, count: u64::MAX };
        let function = FunctionCoverage {
            function_name: "a\",".into(),
            ranges: vec![range; 2],
            is_block_coverage: true,
        };
        let script = ScriptCoverage {
            script_id: "3".into(),
            url: "é\n".into(),
            functions: vec![function; 2],
        };
        let result = vec![script; 2];
        let mut written = CoverageReply::new(7, 0, 0);
        for ScriptCoverage { script_id, url, functions } in &result {
            written.script(script_id, url, |reply| {
                for it in functions {
                    reply.function(
                        &it.function_name,
                        it.ranges.iter().cloned(),
                        it.is_block_coverage,
                    );
                }
            });
        }
        assert_eq!(
            written.finish(Some(0.5)),
            crate::reply(7, &PreciseCoverage { result, timestamp: 0.5 })
        );
        assert_eq!(
            CoverageReply::new(7, 0, 0).finish(None),
            crate::reply(7, &BestEffortCoverage::default())
        );
    }
}
