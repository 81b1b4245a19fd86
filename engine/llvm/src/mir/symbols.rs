//! The definition that a symbol is an instance of, by the grammar of Rust's v0 mangling.
//!
//! A demangler leaves out the numbers that tell namesakes apart, and where an `impl` is.

use crate::ffi::Module;

/// Types nest no deeper in a program that rustc accepts by default.
const DEEPEST: usize = 512;

#[derive(Debug, PartialEq)]
pub(crate) struct Definition {
    pub crate_id: u64,
    /// As `-Zdump-mir` names a file. None for a shim or a constructor, which rustc makes up.
    pub path: Option<String>,
}

impl Definition {
    pub fn of(symbol: &str) -> Option<Definition> {
        let mut reader = Reader { text: symbol.strip_prefix("_R")?, at: 0, depth: 0 };
        reader.path(true)
    }

    fn child(self, segment: Option<String>) -> Definition {
        let join = |(parent, segment): (String, String)| match parent.is_empty() {
            true => segment,
            false => format!("{parent}-{segment}"),
        };
        Definition { path: self.path.zip(segment).map(join), ..self }
    }
}

/// rustc names a module `CRATE.ID-cgu.0`.
pub(crate) fn crate_id(module: Module) -> Option<u64> {
    let name = module.source_name();
    u64::from_str_radix(name.split_once('.')?.1.split_once('-')?.0, 16).ok()
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    /// What is only passed over needs no reference followed.
    fn path(&mut self, is_wanted: bool) -> Option<Definition> {
        self.nested(|this, tag| this.path_after(tag, is_wanted))
    }

    fn path_after(&mut self, tag: char, is_wanted: bool) -> Option<Definition> {
        Some(match tag {
            'C' => {
                let crate_id = self.number_after('s')?;
                self.name()?;
                Definition { crate_id, path: Some(String::new()) }
            }
            'N' => {
                let (namespace, parent) = (self.tag()?, self.path(is_wanted)?);
                let (number, name) = (self.number_after('s')?, self.name()?);
                parent.child(match (namespace, number) {
                    ('t' | 'v', 0) => Some(name),
                    ('t' | 'v', _) => Some(format!("{name}#{number}")),
                    ('C', _) => Some(format!("{{closure#{number}}}")),
                    ('K' | 'k', _) => Some(format!("{{constant#{number}}}")),
                    ('s', _) => Some(format!("{{synthetic#{number}}}")),
                    _ => None,
                })
            }
            kind @ ('M' | 'X') => {
                let (number, parent) = (self.number_after('s')?, self.path(is_wanted)?);
                self.ty()?;
                if kind == 'X' {
                    self.path(false)?;
                }
                parent.child(Some(format!("{{impl#{number}}}")))
            }
            'Y' => self.ty().and_then(|()| self.path(is_wanted))?,
            'I' => {
                let generic = self.path(is_wanted)?;
                self.list(Self::argument).map(|()| generic)?
            }
            'B' if is_wanted => {
                Reader { at: self.number()?.try_into().ok()?, ..*self }.path(true)?
            }
            'B' => self.number().map(|_| Definition { crate_id: 0, path: None })?,
            _ => return None,
        })
    }

    /// Gives `read` the tag that is next.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self, char) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let tag = self.tag().filter(|_| self.depth < DEEPEST)?;
        read(self, tag).inspect(|_| self.depth -= 1)
    }

    fn argument(&mut self) -> Option<()> {
        match () {
            () if self.eat('L') => self.number().map(drop),
            () if self.eat('K') => self.constant(),
            () => self.ty(),
        }
    }

    fn ty(&mut self) -> Option<()> {
        self.nested(|this, tag| match tag {
            'a'..='z' => Some(()),
            'A' => this.ty().and_then(|()| this.constant()),
            'S' | 'P' | 'O' => this.ty(),
            'R' | 'Q' => this.number_after('L').and_then(|_| this.ty()),
            'T' => this.list(Self::ty),
            'W' => this.ty().and_then(|()| this.pattern()),
            'F' => {
                this.number_after('G')?;
                this.eat('U');
                if this.eat('K') && !this.eat('C') {
                    this.name()?;
                }
                this.list(Self::ty).and_then(|()| this.ty())
            }
            'D' => {
                this.number_after('G')?;
                this.list(Self::bound).and_then(|()| this.argument())
            }
            _ => this.path_after(tag, false).map(drop),
        })
    }

    fn bound(&mut self) -> Option<()> {
        self.path(false)?;
        while self.eat('p') {
            self.name().and_then(|_| self.argument())?;
        }
        Some(())
    }

    fn pattern(&mut self) -> Option<()> {
        self.nested(|this, tag| match tag {
            'R' => this.constant().and_then(|()| this.constant()),
            'O' => this.list(Self::pattern),
            _ => Some(()),
        })
    }

    fn constant(&mut self) -> Option<()> {
        self.nested(|this, tag| match tag {
            'p' => Some(()),
            'B' => this.number().map(drop),
            'R' | 'Q' => this.constant(),
            'A' | 'T' => this.list(Self::constant),
            'V' => match this.path(false).and_then(|_| this.tag())? {
                'T' => this.list(Self::constant),
                'S' => this.list(|it| {
                    it.number_after('s').and_then(|_| it.name()).and_then(|_| it.constant())
                }),
                _ => Some(()),
            },
            _ => this.digits().map(drop),
        })
    }

    fn list(&mut self, item: fn(&mut Self) -> Option<()>) -> Option<()> {
        while !self.eat('E') {
            item(self)?;
        }
        Some(())
    }

    fn name(&mut self) -> Option<String> {
        let (start, is_punycode) = (self.at, self.eat('u'));
        let rest = self.text.get(self.at..)?;
        let digits =
            if rest.starts_with('0') { 1 } else { rest.find(|c: char| !c.is_ascii_digit())? };
        let length: usize = rest[..digits].parse().ok()?;
        self.at += digits;
        self.eat('_');
        let name = self.text.get(self.at..self.at.checked_add(length)?)?;
        self.at += length;
        Some(match is_punycode {
            true => crate::link::demangle(&format!("_RC{}", &self.text[start..self.at])),
            false => name.to_owned(),
        })
    }

    /// Zero if the tag is absent.
    fn number_after(&mut self, tag: char) -> Option<u64> {
        if self.eat(tag) { self.number()?.checked_add(1) } else { Some(0) }
    }

    fn number(&mut self) -> Option<u64> {
        const DIGITS: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
        let digits = self.digits()?;
        let append =
            |sum: u64, digit: char| sum.checked_mul(62)?.checked_add(DIGITS.find(digit)? as u64);
        digits.chars().try_fold(0, append)?.checked_add((!digits.is_empty()).into())
    }

    fn digits(&mut self) -> Option<&'a str> {
        let (digits, _) = self.text.get(self.at..)?.split_once('_')?;
        self.at += digits.len() + 1;
        Some(digits)
    }

    fn tag(&mut self) -> Option<char> {
        let tag = *self.text.as_bytes().get(self.at)?;
        self.at += 1;
        Some(tag.into())
    }

    fn eat(&mut self, tag: char) -> bool {
        let is_next = self.text.as_bytes().get(self.at).is_some_and(|&it| char::from(it) == tag);
        self.at += usize::from(is_next);
        is_next
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(symbol: &str) -> Option<String> {
        Definition::of(symbol).unwrap().path
    }

    #[test]
    fn a_path_has_the_numbers_of_its_namesakes_and_no_types() {
        let found = Definition::of("_RNvCskdi44PpDCvG_1y3idxB1_").unwrap();
        assert_eq!(found, Definition { crate_id: 0xeb73_08d3_5d36_4c3e, path: Some("idx".into()) });
        assert_eq!(
            path("_RNCINvXs1_NtC1a1mAhj10_NtB8_2Tr3getRL_eEs_0").unwrap(),
            "m-{impl#3}-get-{closure#1}"
        );
        assert_eq!(path("_RNvMNvC1as_1__DNtB4_2Trp1ThEL_3new").unwrap(), "_#1-{impl#0}-new");
        assert_eq!(path("_RNvYFUKCmEuNtC1a2Tr3get").unwrap(), "Tr-get");
        assert_eq!(path("_RNvC1au9gre_6ka8i").unwrap(), "größe");
        assert_eq!(path("_RNSNvC1a1f5reify"), None);
    }

    #[test]
    fn a_symbol_that_is_cut_short_or_refers_to_itself_has_no_definition() {
        for symbol in ["main", "_R", "_RNvC1a9f", "_RB_", "_RINvC1a1fT"] {
            assert_eq!(Definition::of(symbol), None);
        }
    }
}
