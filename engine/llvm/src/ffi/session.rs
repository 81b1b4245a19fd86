//! One LLVM context, which owns every module read into it.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::sync::OnceLock;

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::targets::{ByteOrdering, TargetData};
use llvm_sys::error::LLVMErrorRef;
use llvm_sys::prelude::{LLVMDiagnosticInfoRef, LLVMValueRef};
use membound_ir::{Align, ByteOrder, Target};

use super::entry_points::*;
use super::handles::take_message;
use super::{Attribute, Metadata, Module, Type, Value, library};
use crate::mir::{Listing, crate_id};
use crate::sources::{Bitcode, Bytes};

pub(crate) struct Session {
    /// Comes first, so that it is dropped before what it points to.
    context: Context,
    /// What LLVM would have printed since the last read began.
    diagnostics: Box<RefCell<Vec<String>>>,
    /// The bitcode that function bodies are yet to be read from.
    buffers: Vec<Bytes>,
    /// With the ids of their crates.
    listings: Vec<(u64, Listing)>,
}

extern "C" fn record_diagnostic(info: LLVMDiagnosticInfoRef, diagnostics: *mut c_void) {
    // SAFETY: the session registered this pointer, and outlives its context.
    let (diagnostics, text) = unsafe {
        (
            &*diagnostics.cast::<RefCell<Vec<String>>>(),
            take_message(LLVMGetDiagInfoDescription(info)),
        )
    };
    diagnostics.borrow_mut().push(text);
}

impl Session {
    pub fn new() -> Result<Session, String> {
        library::ensure_loaded()?;
        let session = Session {
            context: Context::create(),
            diagnostics: Box::default(),
            buffers: Vec::new(),
            listings: Vec::new(),
        };
        let sink = (&raw const *session.diagnostics).cast_mut().cast();
        // SAFETY: the sink is boxed, and dropped after the context.
        unsafe {
            LLVMContextSetDiagnosticHandler(session.context.raw(), Some(record_diagnostic), sink)
        };
        Ok(session)
    }

    /// Reads everything but the functions' bodies.
    pub fn read_bitcode(&mut self, bitcode: Bitcode) -> Result<Module, String> {
        self.diagnostics.borrow_mut().clear();
        let buffer = MemoryBuffer::create_from_memory_range(&bitcode.bytes, "");
        let mut module = null_mut();
        // SAFETY: the module takes the buffer on success only, and the bytes are then kept.
        let failed = unsafe {
            LLVMGetBitcodeModuleInContext2(self.context.raw(), buffer.as_mut_ptr(), &mut module)
        };
        if failed != 0 {
            return Err(explain(&self.diagnostics.borrow().join("; ")));
        }
        std::mem::forget(buffer);
        self.buffers.push(bitcode.bytes);
        self.listings.extend(crate_id(Module(module)).zip(bitcode.listing));
        Ok(Module(module))
    }

    pub fn listings(&self) -> impl Iterator<Item = &Listing> {
        self.listings.iter().map(|(_, listing)| listing)
    }

    pub fn listing(&self, crate_id: u64) -> Option<&Listing> {
        self.listings.iter().find(|it| it.0 == crate_id).map(|(_, listing)| listing)
    }

    pub fn read_text(&mut self, text: &[u8]) -> Result<Module, String> {
        let buffer = MemoryBuffer::create_from_memory_range_copy(text, "line");
        let (context, mut module, mut error) = (self.context.raw(), null_mut(), null_mut());
        // SAFETY: the parser only borrows the buffer, and gives a module or else a message.
        let module = unsafe {
            // The parser needs names to tell values apart.
            LLVMContextSetDiscardValueNames(context, 0);
            if LLVMParseIRInContext2(context, buffer.as_mut_ptr(), &mut module, &mut error) != 0 {
                return Err(take_message(error).trim_end().to_owned());
            }
            inkwell::module::Module::new(module)
        };
        let verdict = module.verify();
        verdict.map_err(|error| format!("invalid IR: {}", error.to_string_lossy().trim_end()))?;
        // The context frees the modules that are left in it.
        Ok(Module(ManuallyDrop::new(module).as_mut_ptr()))
    }

    /// Reads a function's body, unless that is done.
    pub fn materialize(&self, function: Value) -> Result<(), String> {
        /// `llvm::Error` is one pointer, returned through memory as it has a destructor. The
        /// padding makes the C calling convention do the same.
        #[repr(C)]
        struct Error {
            payload: LLVMErrorRef,
            padding: std::mem::MaybeUninit<[usize; 3]>,
        }
        static ADDRESS: OnceLock<usize> = OnceLock::new();
        let address = *ADDRESS.get_or_init(|| library::address_of(library::MATERIALIZE));
        // The names of values and blocks tie them to the MIR.
        function.keep_local_names(true);
        // SAFETY: the method takes only `this`, and a function is a `GlobalValue` at the same
        // address. Builds with assertions use the payload's lowest bit as a flag.
        unsafe {
            let entry = std::mem::transmute::<usize, extern "C" fn(LLVMValueRef) -> Error>(address);
            let error = entry(function.0).payload.map_addr(|address| address & !1);
            if error.is_null() {
                return Ok(());
            }
            let message = LLVMGetErrorMessage(error);
            let text = explain(&CStr::from_ptr(message).to_string_lossy());
            LLVMDisposeErrorMessage(message);
            Err(text)
        }
    }

    pub fn metadata_kind(&self, name: &str) -> u32 {
        self.context.get_kind_id(name)
    }

    pub fn attribute_kind(&self, name: &str) -> u32 {
        inkwell::attributes::Attribute::get_named_enum_kind_id(name)
    }

    pub fn as_value(&self, node: Metadata) -> Value {
        // SAFETY: the node belongs to this context.
        Value(unsafe { LLVMMetadataAsValue(self.context.raw(), node.0) })
    }

    /// A declaration that returns a value with this attribute, in LLVM's text. The C API has no
    /// other way to read a `range`.
    pub fn attribute_text(&self, attribute: Attribute) -> String {
        let module = self.context.create_module("");
        // SAFETY: all of these belong to this context, and the module outlives the printing.
        unsafe {
            let ty =
                LLVMFunctionType(LLVMIntTypeInContext(self.context.raw(), 1), null_mut(), 0, 0);
            let function = LLVMAddFunction(module.as_mut_ptr(), c"f".as_ptr(), ty);
            LLVMAddAttributeAtIndex(function, llvm_sys::LLVMAttributeReturnIndex, attribute.0);
            Value(function).text()
        }
    }
}

/// LLVM names the writer and the reader in its errors, whether or not they differ.
fn explain(error: &str) -> String {
    let version = |label: &str| {
        let digits = error.split_once(label)?.1.trim_start().split('.').next()?;
        digits.parse::<u32>().ok()
    };
    match (version("Producer: 'LLVM"), version("Reader: 'LLVM")) {
        (Some(writer), Some(reader)) if writer > reader => {
            format!("bitcode of LLVM {writer}, newer than the toolchain's LLVM {reader}: {error}")
        }
        _ => format!("truncated or damaged bitcode: {error}"),
    }
}

/// Sizes and offsets of types that have a size.
pub(crate) struct DataLayout(TargetData);

impl DataLayout {
    pub fn of(module: Module) -> DataLayout {
        DataLayout(TargetData::create(&module.layout_text()))
    }

    pub fn target(&self) -> Target {
        let byte_order = match self.0.get_byte_ordering() {
            ByteOrdering::LittleEndian => ByteOrder::Little,
            ByteOrdering::BigEndian => ByteOrder::Big,
        };
        Target { pointer_width: self.0.get_pointer_byte_size(None) * 8, byte_order }
    }

    /// The distance between the elements of an array.
    pub fn size(&self, ty: Type) -> u64 {
        // SAFETY: the type is live and has a size.
        if ty.is_sized() { unsafe { LLVMABISizeOfType(self.0.as_mut_ptr(), ty.0) } } else { 0 }
    }

    pub fn width(&self, scalar: Type) -> u32 {
        // SAFETY: the type is live, and scalars have a size.
        unsafe { LLVMSizeOfTypeInBits(self.0.as_mut_ptr(), scalar.0) as u32 }
    }

    pub fn align(&self, ty: Type) -> Align {
        // SAFETY: the type is live and has a size.
        Align::from_bytes(unsafe { LLVMABIAlignmentOfType(self.0.as_mut_ptr(), ty.0) }.into())
    }

    pub fn field_offset(&self, structure: Type, field: u32) -> u64 {
        // SAFETY: the type is a live struct that has this field.
        unsafe { LLVMOffsetOfElement(self.0.as_mut_ptr(), structure.0, field) }
    }
}

#[cfg(test)]
mod tests {
    use super::explain;

    #[test]
    fn tells_a_newer_writer_from_damage() {
        let newer =
            explain("Unknown attribute kind (Producer: 'LLVM23.0.1' Reader: 'LLVM 22.1.2')");
        assert!(newer.starts_with("bitcode of LLVM 23, newer than the toolchain's LLVM 22"));
        let same = explain("Invalid record (Producer: 'LLVM22.1.8' Reader: 'LLVM 22.1.2')");
        assert!(same.starts_with("truncated or damaged bitcode"));
    }
}
