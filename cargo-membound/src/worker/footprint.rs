//! What a check rested on: every question that the executor put to the program, with its answer.
//!
//! The executor sees the program through nothing else, so a program that gives the same answers
//! has the same verdict. Symbols and locations are numbered in the order in which the answers
//! bring them up. That needs no stable names, which private constants do not have.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use membound_ir::{
    Callee, Constant, Data, Function, Inst, Layout, Location, Program, SourceFrame, Symbol,
    SymbolId, Target,
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::digest::sha256;

/// The numbers are the program's own while recording, and a [`Survey`]'s in a [`Footprint`].
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Question {
    Symbol(u32),
    Function(u32),
    FunctionWithLocals(u32),
    Data(u32),
    Layout(u32),
    Frames(u32),
    Lookup(String),
    Constructors,
    Destructors,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Footprint {
    questions: Vec<Question>,
    /// A digest of all the answers, less lines and columns.
    answers: String,
    /// The line and column of each frame in the answers.
    positions: Vec<(u32, u32)>,
}

impl Footprint {
    /// If `program` answers as the recorded one did: each frame as it was, and as it is now.
    pub fn compare(
        &self,
        program: &mut dyn Program,
        entry: SymbolId,
        bodies: &mut Bodies,
    ) -> Option<(Footprint, Vec<(SourceFrame, SourceFrame)>)> {
        let mut survey = Survey::new(program, entry, bodies);
        self.questions.iter().try_for_each(|question| survey.ask(question))?;
        let (footprint, frames) = survey.finish(self.questions.clone());
        let earlier = |(now, &(line, column)): (SourceFrame, _)| {
            (SourceFrame { line, column, ..now.clone() }, now)
        };
        let moves = frames.into_iter().zip(&self.positions).map(earlier).collect();
        (footprint.answers == self.answers).then_some((footprint, moves))
    }
}

/// A program that notes what it is asked.
pub struct Recorder<'a> {
    program: &'a mut dyn Program,
    log: RefCell<(Vec<Question>, FxHashSet<Question>)>,
}

impl<'a> Recorder<'a> {
    pub fn new(program: &'a mut dyn Program) -> Recorder<'a> {
        Recorder { program, log: RefCell::default() }
    }

    fn note(&self, question: Question) {
        let (questions, seen) = &mut *self.log.borrow_mut();
        if seen.insert(question.clone()) {
            questions.push(question);
        }
    }

    /// None if something was asked about that no answer had brought up, since that cannot be
    /// found again in another program.
    pub fn finish(self, entry: SymbolId, bodies: &mut Bodies) -> Option<Footprint> {
        let mut survey = Survey::new(self.program, entry, bodies);
        let mut questions = Vec::new();
        for question in self.log.into_inner().0 {
            let question = match question {
                Question::Symbol(id) => {
                    // It was described when it came up.
                    survey.symbols.number(id)?;
                    continue;
                }
                Question::Function(id) => Question::Function(survey.symbols.number(id)?),
                Question::FunctionWithLocals(id) => {
                    Question::FunctionWithLocals(survey.symbols.number(id)?)
                }
                Question::Data(id) => Question::Data(survey.symbols.number(id)?),
                Question::Layout(id) => Question::Layout(survey.symbols.number(id)?),
                Question::Frames(id) => Question::Frames(survey.locations.number(id)?),
                Question::Lookup(_) | Question::Constructors | Question::Destructors => question,
            };
            survey.ask(&question)?;
            questions.push(question);
        }
        Some(survey.finish(questions).0)
    }
}

#[warn(clippy::missing_trait_methods)]
impl Program for Recorder<'_> {
    fn target(&self) -> Target {
        self.program.target()
    }

    fn lookup(&mut self, name: &str) -> Option<SymbolId> {
        self.note(Question::Lookup(name.to_owned()));
        self.program.lookup(name)
    }

    fn symbol(&self, id: SymbolId) -> &Symbol {
        self.note(Question::Symbol(id.0));
        self.program.symbol(id)
    }

    fn function(&mut self, id: SymbolId) -> Result<Arc<Function>, String> {
        self.note(Question::Function(id.0));
        self.program.function(id)
    }

    fn function_with_locals(&mut self, id: SymbolId) -> Result<Arc<Function>, String> {
        self.note(Question::FunctionWithLocals(id.0));
        self.program.function_with_locals(id)
    }

    fn data(&mut self, id: SymbolId) -> Result<Arc<Data>, String> {
        self.note(Question::Data(id.0));
        self.program.data(id)
    }

    fn layout(&mut self, id: SymbolId) -> Option<Layout> {
        self.note(Question::Layout(id.0));
        self.program.layout(id)
    }

    fn frames(&self, location: Location) -> Vec<SourceFrame> {
        self.note(Question::Frames(location.0));
        self.program.frames(location)
    }

    fn constructors(&mut self) -> Vec<SymbolId> {
        self.note(Question::Constructors);
        self.program.constructors()
    }

    fn destructors(&mut self) -> Vec<SymbolId> {
        self.note(Question::Destructors);
        self.program.destructors()
    }
}

/// Numbers ids in the order of their first appearance.
#[derive(Default)]
struct Numbering {
    ids: Vec<u32>,
    numbers: FxHashMap<u32, u32>,
}

impl Numbering {
    /// In which the unknown location keeps its meaning.
    fn of_locations() -> Numbering {
        let mut numbering = Numbering::default();
        numbering.add(Location::UNKNOWN.0);
        numbering
    }

    fn add(&mut self, id: u32) -> u32 {
        *self.numbers.entry(id).or_insert_with(|| {
            self.ids.push(id);
            self.ids.len() as u32 - 1
        })
    }

    fn number(&self, id: u32) -> Option<u32> {
        self.numbers.get(&id).copied()
    }

    fn id(&self, number: u32) -> Option<u32> {
        self.ids.get(number as usize).copied()
    }
}

/// The digests of one program's functions, which its harnesses share.
#[derive(Default)]
pub struct Bodies(FxHashMap<SymbolId, Rc<Body>>);

struct Body {
    /// Of the function, with each symbol and location replaced by its index in the lists below.
    digest: String,
    symbols: Vec<u32>,
    locations: Vec<u32>,
}

impl Body {
    fn new(function: &Function) -> Body {
        let mut function = function.clone();
        let (mut symbols, mut locations) = (Numbering::default(), Numbering::of_locations());
        for constant in &mut function.constants {
            if let Constant::Address { symbol, .. } = constant {
                symbol.0 = symbols.add(symbol.0);
            }
        }
        for inst in &mut function.code {
            if let Inst::Call(call) = inst
                && let Callee::Direct(symbol) = &mut call.callee
            {
                symbol.0 = symbols.add(symbol.0);
            }
        }
        let of_loops = function.loops.iter_mut().map(|each| &mut each.location);
        for location in of_loops.chain(&mut function.locations).chain([&mut function.location]) {
            location.0 = locations.add(location.0);
        }
        // The derived `Debug` has every field, and will have any that is added.
        let digest = sha256([format!("{function:?}")]);
        Body { digest, symbols: symbols.ids, locations: locations.ids }
    }
}

/// Puts questions to a program and digests the answers.
struct Survey<'a> {
    program: &'a mut dyn Program,
    bodies: &'a mut Bodies,
    symbols: Numbering,
    locations: Numbering,
    hasher: Sha256,
    frames: Vec<SourceFrame>,
}

impl<'a> Survey<'a> {
    fn new(program: &'a mut dyn Program, entry: SymbolId, bodies: &'a mut Bodies) -> Survey<'a> {
        let mut survey = Survey {
            symbols: Numbering::default(),
            locations: Numbering::of_locations(),
            hasher: Sha256::new(),
            frames: Vec::new(),
            program,
            bodies,
        };
        survey.write(format!("{:?}", survey.program.target()));
        survey.write_symbols([entry.0]);
        survey
    }

    fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.hasher.update((bytes.as_ref().len() as u64).to_le_bytes());
        self.hasher.update(bytes);
    }

    fn write_symbols(&mut self, ids: impl IntoIterator<Item = u32>) {
        for id in ids {
            let is_new = self.symbols.number(id).is_none();
            let number = self.symbols.add(id);
            self.write(number.to_le_bytes());
            if is_new {
                let mut symbol = self.program.symbol(SymbolId(id)).clone();
                // Other edits change such a name.
                if symbol.is_unnamed_data() {
                    symbol.name.clear();
                }
                self.write(format!("{symbol:?}"));
            }
        }
        self.write("end");
    }

    /// None if the question is about something that has not come up.
    fn ask(&mut self, question: &Question) -> Option<()> {
        match *question {
            Question::Symbol(number) => drop(self.symbols.id(number)?),
            Question::Function(number) => self.function(SymbolId(self.symbols.id(number)?)),
            Question::FunctionWithLocals(number) => {
                match self.program.function_with_locals(SymbolId(self.symbols.id(number)?)) {
                    Ok(function) => self.body(&Body::new(&function)),
                    Err(why) => self.write(format!("error: {why}")),
                }
            }
            Question::Data(number) => self.data(SymbolId(self.symbols.id(number)?)),
            Question::Layout(number) => {
                let layout = self.program.layout(SymbolId(self.symbols.id(number)?));
                self.write(format!("{layout:?}"));
            }
            Question::Frames(number) => {
                for frame in self.program.frames(Location(self.locations.id(number)?)) {
                    self.write(format!(
                        "{:?}",
                        (&frame.function, &frame.file, frame.is_std, frame.line == 0)
                    ));
                    self.frames.push(frame);
                }
                self.write("end");
            }
            Question::Lookup(ref name) => {
                let found = self.program.lookup(name);
                self.write_symbols(found.map(|symbol| symbol.0));
            }
            Question::Destructors => {
                let destructors = self.program.destructors();
                self.write_symbols(destructors.into_iter().map(|symbol| symbol.0));
            }
            Question::Constructors => {
                let constructors = self.program.constructors();
                self.write_symbols(constructors.into_iter().map(|symbol| symbol.0));
            }
        }
        Some(())
    }

    fn function(&mut self, id: SymbolId) {
        let body = match self.program.function(id) {
            Ok(function) => self.bodies.0.entry(id).or_insert_with(|| Body::new(&function).into()),
            Err(why) => return self.write(format!("error: {why}")),
        };
        let body = body.clone();
        self.body(&body);
    }

    fn body(&mut self, body: &Body) {
        self.write(&body.digest);
        self.write_symbols(body.symbols.iter().copied());
        let numbers = body.locations.iter().flat_map(|&id| self.locations.add(id).to_le_bytes());
        let numbers: Vec<u8> = numbers.collect();
        self.write(numbers);
    }

    fn data(&mut self, id: SymbolId) {
        let mut data = match self.program.data(id) {
            Ok(data) => Data::clone(&data),
            Err(why) => return self.write(format!("error: {why}")),
        };
        let bytes = std::mem::take(&mut data.bytes);
        let targets = data.pointers.iter_mut().map(|each| std::mem::take(&mut each.symbol.0));
        let targets: Vec<_> = targets.collect();
        self.write(format!("{data:?}"));
        self.write(bytes);
        self.write_symbols(targets);
    }

    fn finish(self, questions: Vec<Question>) -> (Footprint, Vec<SourceFrame>) {
        let positions = self.frames.iter().map(|frame| (frame.line, frame.column)).collect();
        let answers = sha256([self.hasher.finalize()]);
        (Footprint { questions, answers, positions }, self.frames)
    }
}
