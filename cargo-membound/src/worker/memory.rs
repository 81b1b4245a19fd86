//! A worker's resident memory, as Linux's `/proc` tells it. Without `/proc` it reads as zero.

use std::fs;

pub struct Gauge {
    process: u32,
    /// Whether the kernel's high-water mark covers only the time since this gauge was made.
    mark_was_reset: bool,
    peak: u64,
}

impl Gauge {
    pub fn start(process: u32) -> Gauge {
        // proc_pid_clear_refs(5): writing 5 resets the peak resident set size.
        let mark_was_reset = fs::write(format!("/proc/{process}/clear_refs"), "5").is_ok();
        Gauge { process, mark_was_reset, peak: 0 }
    }

    /// The bytes resident now.
    pub fn sample(&mut self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process));
        let status = status.unwrap_or_default();
        let resident = field(&status, "VmRSS:").unwrap_or(0);
        let mark = field(&status, "VmHWM:").filter(|_| self.mark_was_reset).unwrap_or(0);
        self.peak = self.peak.max(resident).max(mark);
        resident
    }

    pub fn peak(&self) -> u64 {
        self.peak
    }
}

fn field(status: &str, name: &str) -> Option<u64> {
    let value = status.lines().find_map(|line| line.strip_prefix(name))?;
    Some(value.trim().strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
}
