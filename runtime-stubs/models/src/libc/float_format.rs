//! `%f`, `%e` and `%g`, from the exact digits that `core::fmt` gives.

use core::fmt::{self, Write};

use crate::engine::*;

pub enum Form {
    Plain,
    /// With `#`: there is always a point, and `%g` keeps its zeros.
    Alternative,
}

/// The text of a float that is not negative.
pub struct Digits {
    bytes: [u8; 512],
    len: usize,
    /// Not yet in the text.
    exponent: Option<i32>,
}

impl Write for Digits {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let Some(room) = self.bytes.get_mut(self.len..self.len + text.len()) else {
            unsupported("printing a float of more than 500 digits")
        };
        room.copy_from_slice(text.as_bytes());
        self.len += text.len();
        Ok(())
    }
}

impl Digits {
    pub fn of(value: f64, letter: u8, precision: usize) -> Digits {
        let mut digits = Digits { bytes: [0; 512], len: 0, exponent: None };
        // Any more would not fit, and `core::fmt` refuses very many.
        let precision = precision.min(digits.bytes.len());
        match letter.to_ascii_lowercase() {
            _ if !value.is_finite() => {
                let _ = digits.write_str(if value.is_nan() { "nan" } else { "inf" });
                if letter.is_ascii_uppercase() {
                    digits.bytes[..digits.len].make_ascii_uppercase();
                }
            }
            b'f' => digits.fixed(value, precision),
            b'e' => drop(digits.scientific(value, precision)),
            _ => {
                let significant = precision.max(1) as i32;
                let exponent = digits.scientific(value, significant as usize - 1);
                if (-4..significant).contains(&exponent) {
                    digits.fixed(value, (significant - 1 - exponent) as usize);
                }
            }
        }
        digits
    }

    /// Ends a finite number.
    pub fn finish(&mut self, letter: u8, form: Form) {
        let has_point = self.text().contains(&b'.');
        match form {
            Form::Alternative if !has_point => drop(self.write_str(".")),
            Form::Plain if has_point && letter.eq_ignore_ascii_case(&b'g') => {
                self.len -= self.text().iter().rev().take_while(|&&byte| byte == b'0').count();
                self.len -= self.text().ends_with(b".") as usize;
            }
            _ => {}
        }
        if let Some(exponent) = self.exponent {
            let mark = if letter.is_ascii_uppercase() { 'E' } else { 'e' };
            let _ = write!(self, "{mark}{exponent:+03}");
        }
    }

    pub fn text(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    fn fixed(&mut self, value: f64, precision: usize) {
        (self.len, self.exponent) = (0, None);
        let _ = write!(self, "{value:.precision$}");
    }

    fn scientific(&mut self, value: f64, precision: usize) -> i32 {
        let _ = write!(self, "{value:.precision$e}");
        let mark = self.text().iter().rposition(|&byte| byte == b'e').unwrap_or_default();
        let exponent = core::str::from_utf8(&self.text()[mark + 1..]).unwrap_or_default().parse();
        self.len = mark;
        *self.exponent.insert(exponent.unwrap_or_default())
    }
}
