//! The MIR counts the characters of a line, and debug info its bytes.

use std::cell::OnceCell;
use std::fs;

use rustc_hash::FxHashMap;

use crate::ffi::Value;

pub(super) struct Columns {
    file: String,
    /// Those that are not ASCII, by their numbers.
    wide_lines: OnceCell<FxHashMap<u32, String>>,
}

impl Columns {
    pub fn of(file: String) -> Columns {
        Columns { file, wide_lines: OnceCell::new() }
    }

    /// As the MIR has it.
    pub fn position_of(&self, inst: Value) -> Option<(u32, u32)> {
        let (line, column) = inst.source_position()?;
        let text = self.wide_lines.get_or_init(|| self.read()).get(&line);
        let before = text.and_then(|text| text.get(..column.checked_sub(1)? as usize));
        Some((line, before.map_or(column, |text| text.chars().count() as u32 + 1)))
    }

    fn read(&self) -> FxHashMap<u32, String> {
        let source = fs::read_to_string(&self.file).unwrap_or_default();
        let lines = (1..).zip(source.trim_start_matches('\u{feff}').lines());
        lines.filter(|it| !it.1.is_ascii()).map(|(line, text)| (line, text.to_owned())).collect()
    }
}
