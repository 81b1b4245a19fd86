//! The part of cvc5's C API that membound uses, under `cvc5-sys`'s names, as a table of function
//! pointers. The table is filled by the linker or from a library opened at run time.

use std::ffi::{CStr, c_char};
use std::path::Path;

#[cfg(feature = "cvc5-sys")]
pub use cvc5_sys::{
    Kind, Op, Result as Outcome, RoundingMode, Solver, Sort, Stat, Statistics, Term, TermManager,
};
#[cfg(not(feature = "cvc5-sys"))]
pub use declarations::*;

use super::locate::SERIES;

/// Whether cvc5 was linked at build time, so that no library has to be found.
pub const LINKED: bool = cfg!(feature = "cvc5-sys");

#[cfg(not(feature = "cvc5-sys"))]
mod declarations {
    use std::ffi::c_void;

    pub type TermManager = c_void;
    pub type Solver = c_void;
    pub type Term = *mut c_void;
    pub type Sort = *mut c_void;
    pub type Op = *mut c_void;
    pub type Outcome = *mut c_void;
    pub type Statistics = *mut c_void;
    pub type Stat = *mut c_void;

    #[derive(Clone, Copy)]
    #[repr(u32)]
    #[expect(clippy::enum_variant_names, reason = "the names are those of cvc5-sys")]
    pub enum RoundingMode {
        RoundNearestTiesToEven = 0,
        RoundTowardPositive = 1,
        RoundTowardNegative = 2,
        RoundTowardZero = 3,
        RoundNearestTiesToAway = 4,
    }

    macro_rules! kinds {
        ($($name:ident = $value:literal,)*) => {
            /// The values belong to one series of cvc5, and are checked by name on loading.
            #[derive(Clone, Copy, Debug)]
            #[repr(i32)]
            pub enum Kind {
                $($name = $value,)*
            }

            pub const KINDS: &[Kind] = &[$(Kind::$name,)*];
        };
    }

    kinds! {
        Equal = 2,
        Not = 11,
        And = 12,
        Or = 14,
        Ite = 16,
        BitvectorConcat = 62,
        BitvectorAnd = 63,
        BitvectorOr = 64,
        BitvectorXor = 65,
        BitvectorMult = 71,
        BitvectorAdd = 72,
        BitvectorSub = 73,
        BitvectorUdiv = 75,
        BitvectorUrem = 76,
        BitvectorSdiv = 77,
        BitvectorSrem = 78,
        BitvectorShl = 80,
        BitvectorLshr = 81,
        BitvectorAshr = 82,
        BitvectorUlt = 83,
        BitvectorUle = 84,
        BitvectorSlt = 87,
        BitvectorSle = 88,
        BitvectorUaddo = 97,
        BitvectorSaddo = 98,
        BitvectorUmulo = 99,
        BitvectorSmulo = 100,
        BitvectorSsubo = 102,
        BitvectorExtract = 104,
        BitvectorZeroExtend = 106,
        BitvectorSignExtend = 107,
        FloatingpointEq = 124,
        FloatingpointAbs = 125,
        FloatingpointNeg = 126,
        FloatingpointAdd = 127,
        FloatingpointSub = 128,
        FloatingpointMult = 129,
        FloatingpointDiv = 130,
        FloatingpointFma = 131,
        FloatingpointSqrt = 132,
        FloatingpointRem = 133,
        FloatingpointRti = 134,
        FloatingpointLeq = 137,
        FloatingpointLt = 138,
        FloatingpointIsNan = 145,
        FloatingpointIsNeg = 146,
        FloatingpointToFpFromIeeeBv = 148,
        FloatingpointToFpFromFp = 149,
        FloatingpointToFpFromSbv = 151,
        FloatingpointToFpFromUbv = 152,
        FloatingpointToUbv = 153,
        FloatingpointToSbv = 154,
    }
}

macro_rules! functions {
    ($(fn $name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        #[cfg(feature = "cvc5-sys")]
        fn bind(_library: Option<&Path>) -> Result<Api, String> {
            Ok(Api { $($name: cvc5_sys::$name,)* })
        }

        #[cfg(not(feature = "cvc5-sys"))]
        fn bind(library: Option<&Path>) -> Result<Api, String> {
            let path = library.map(Path::to_owned).or_else(super::installed_library);
            let path = path.ok_or("cvc5's library was not found; set MEMBOUND_CVC5 to its path")?;
            // SAFETY: the file is the one installed or named as cvc5, whose initialisers are sound.
            let library = unsafe { libloading::Library::new(&path) }.map_err(|error| {
                let cause = std::error::Error::source(&error).unwrap_or(&error);
                format!("cannot load cvc5 from {}: {cause}", path.display())
            })?;
            // Never unloaded, which keeps the function pointers valid.
            let library = std::mem::ManuallyDrop::new(library);
            Ok(Api {
                $($name: {
                    let symbol = concat!("cvc5_", stringify!($name));
                    // SAFETY: the type is that of the C declaration, which the `cvc5-sys` build
                    // of this same table checks.
                    *unsafe { library.get(symbol) }.map_err(|_| {
                        format!("{} is not cvc5 {SERIES}x: it lacks `{symbol}`", path.display())
                    })?
                },)*
            })
        }
    };
}

functions! {
    fn term_manager_new() -> *mut TermManager;
    fn term_manager_release(*mut TermManager);
    fn term_manager_delete(*mut TermManager);
    fn new(*mut TermManager) -> *mut Solver;
    fn delete(*mut Solver);
    fn has_error() -> bool;
    fn get_error_message() -> *const c_char;
    fn get_version(*mut Solver) -> *const c_char;
    fn set_logic(*mut Solver, *const c_char);
    fn set_option(*mut Solver, *const c_char, *const c_char);
    fn kind_to_string(Kind) -> *const c_char;
    fn mk_bv_sort(*mut TermManager, u32) -> Sort;
    fn mk_const(*mut TermManager, Sort, *const c_char) -> Term;
    fn mk_true(*mut TermManager) -> Term;
    fn mk_bv_uint64(*mut TermManager, u32, u64) -> Term;
    fn mk_rm(*mut TermManager, RoundingMode) -> Term;
    fn mk_op(*mut TermManager, Kind, usize, *const u32) -> Op;
    fn mk_term(*mut TermManager, Kind, usize, *const Term) -> Term;
    fn mk_term_from_op(*mut TermManager, Op, usize, *const Term) -> Term;
    fn assert_formula(*mut Solver, Term);
    fn check_sat(*mut Solver) -> Outcome;
    fn result_is_sat(Outcome) -> bool;
    fn result_is_unsat(Outcome) -> bool;
    fn result_to_string(Outcome) -> *const c_char;
    fn get_value(*mut Solver, Term) -> Term;
    fn term_to_string(Term) -> *const c_char;
    fn term_get_bv_value(Term, u32) -> *const c_char;
    fn get_statistics(*mut Solver) -> Statistics;
    fn stats_get(Statistics, *const c_char) -> Stat;
    fn stat_get_histogram(Stat, *mut *mut *const c_char, *mut *mut u64, *mut usize);
}

/// Copies a string that cvc5 returned; null gives the empty string.
///
/// # Safety
/// `string` is null or comes from this thread's latest call of cvc5.
pub unsafe fn text(string: *const c_char) -> String {
    if string.is_null() {
        return String::new();
    }
    // SAFETY: cvc5's strings end in NUL and last until its next call.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}

impl Api {
    /// Opens `library`, or the installed one, unless cvc5 is linked in.
    pub fn load(library: Option<&Path>) -> Result<Self, String> {
        let api = bind(library)?;
        #[cfg(not(feature = "cvc5-sys"))]
        let kinds = KINDS;
        #[cfg(feature = "cvc5-sys")]
        let kinds = &[Kind::Equal, Kind::BitvectorConcat, Kind::FloatingpointToSbv];
        for &kind in kinds {
            // SAFETY: any integer may be passed; an unknown one gives an error or another name.
            let name = unsafe { text((api.kind_to_string)(kind)) }.replace('_', "");
            if !name.ends_with(&format!("{kind:?}").to_uppercase()) {
                return Err(format!("membound needs cvc5 {SERIES}x, not {}", api.version()));
            }
        }
        Ok(api)
    }

    pub fn version(&self) -> String {
        // SAFETY: the objects are made, used and freed here, in the order that the API asks.
        unsafe {
            let manager = (self.term_manager_new)();
            let solver = (self.new)(manager);
            let version = text((self.get_version)(solver));
            (self.delete)(solver);
            (self.term_manager_delete)(manager);
            // The wheel calls itself "1.4.2-modified".
            version.split('-').next().unwrap_or_default().to_owned()
        }
    }
}

/// Loads cvc5 from `library`, or from where it is installed, and returns its version.
pub fn probe(library: Option<&Path>) -> Result<String, String> {
    Ok(Api::load(library)?.version())
}
