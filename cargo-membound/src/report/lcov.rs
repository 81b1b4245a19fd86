//! The coverage of unsafe code as an lcov trace file.

use super::{Report, Style};

pub fn trace_file(report: &Report, style: &Style) -> String {
    let mut text = String::new();
    for coverage in report.coverage.iter().flatten() {
        let file = style.sources.in_repository(&coverage.file);
        text += &format!("SF:{}\n", file.as_ref().unwrap_or(&coverage.file).replace('\n', " "));
        let lines: Vec<_> = coverage.reached.union(&coverage.unreached).collect();
        for line in &lines {
            text += &format!("DA:{line},{}\n", u8::from(coverage.reached.contains(line)));
        }
        text += &format!("LF:{}\nLH:{}\nend_of_record\n", lines.len(), coverage.reached.len());
    }
    text
}
