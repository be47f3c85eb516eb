//! The limits of this implementation, the parts of a float, and what serves the library's debugging aids.

use mindfield_grammar::Diagnostic;

use super::super::globals::Declared;
use super::super::operator::{Operator, function};
use super::super::read::READTABLE;
use crate::lisp::{Embedding, Session, Value};

pub(super) const TABLE: &[Operator] = &[
    function("integer-decode-float", "float", |s, a| {
        let (mantissa, exponent, sign) = match a[0] {
            Value::Float(float) => num_traits::Float::integer_decode(float.get()),
            Value::Double(float) => num_traits::Float::integer_decode(float.get()),
            other => return Err(s.wrong_type("a float", other)),
        };
        let exponent = if mantissa == 0 { 0 } else { exponent };
        Ok(s.lisp.values(&[mantissa as i64, exponent.into(), sign.into()].map(Value::Int)))
    }),
    function("%break", "message", |s, a| {
        let help = "`mindfield repl` stops here; anything else goes on";
        s.report_warning(Diagnostic::warning("lisp::break", s.need_string(a[0])?).with_help(help));
        Ok(Value::Nil)
    }),
    function("%defined-names", "", |s, _| {
        let names = [s.function_names(), s.variable_names()].concat();
        let names: Vec<_> = names.iter().map(|name| s.symbols.read(name).into()).collect();
        Ok(s.lisp.list(names))
    }),
];

const DOUBLE_EPSILON: f64 = 1.110_223_024_625_156_8e-16;
const DOUBLE_NEGATIVE_EPSILON: f64 = 5.551_115_123_125_784e-17;

/// Values as in SBCL, each with its names.
const CONSTANTS: [(&str, Value); 14] = [
    ("SHORT-FLOAT-EPSILON", Value::single(5.960_465e-8)),
    ("LONG-FLOAT-EPSILON", Value::double(DOUBLE_EPSILON)),
    ("SHORT-FLOAT-NEGATIVE-EPSILON SINGLE-FLOAT-NEGATIVE-EPSILON", Value::single(2.980_232_6e-8)),
    ("DOUBLE-FLOAT-NEGATIVE-EPSILON LONG-FLOAT-NEGATIVE-EPSILON", Value::double(DOUBLE_NEGATIVE_EPSILON)),
    ("LEAST-POSITIVE-SHORT-FLOAT", Value::single(f32::from_bits(1))),
    ("LEAST-NEGATIVE-SHORT-FLOAT", Value::single(-f32::from_bits(1))),
    ("LEAST-POSITIVE-LONG-FLOAT", Value::double(f64::from_bits(1))),
    ("LEAST-NEGATIVE-LONG-FLOAT", Value::double(-f64::from_bits(1))),
    ("LEAST-POSITIVE-NORMALIZED-SHORT-FLOAT", Value::single(f32::MIN_POSITIVE)),
    ("LEAST-POSITIVE-NORMALIZED-LONG-FLOAT", Value::double(f64::MIN_POSITIVE)),
    ("LEAST-NEGATIVE-NORMALIZED-SHORT-FLOAT LEAST-NEGATIVE-NORMALIZED-SINGLE-FLOAT", Value::single(-f32::MIN_POSITIVE)),
    ("LEAST-NEGATIVE-NORMALIZED-DOUBLE-FLOAT LEAST-NEGATIVE-NORMALIZED-LONG-FLOAT", Value::double(-f64::MIN_POSITIVE)),
    ("CHAR-CODE-LIMIT", Value::Int(char::MAX as i64 + 1)),
    ("ARRAY-RANK-LIMIT", Value::Int(129)),
];
const COUNTS: &str =
    "CALL-ARGUMENTS-LIMIT LAMBDA-PARAMETERS-LIMIT MULTIPLE-VALUES-LIMIT ARRAY-DIMENSION-LIMIT ARRAY-TOTAL-SIZE-LIMIT";
/// In the order of their values, which `boole` relies on.
const BOOLE: &str = "BOOLE-CLR BOOLE-SET BOOLE-1 BOOLE-2 BOOLE-C1 BOOLE-C2 BOOLE-AND BOOLE-IOR BOOLE-XOR BOOLE-EQV \
    BOOLE-NAND BOOLE-NOR BOOLE-ANDC1 BOOLE-ANDC2 BOOLE-ORC1 BOOLE-ORC2";
const UNSET: &str = "*READ-SUPPRESS* *COMPILE-PRINT* *BREAK-ON-SIGNALS* *PRINT-PPRINT-DISPATCH* %*TRACE-DEPTH*";
const LAMBDA_LIST_KEYWORDS: &str = "&ALLOW-OTHER-KEYS &AUX &BODY &ENVIRONMENT &KEY &OPTIONAL &REST &WHOLE";

impl Session {
    /// Defines the constants and variables that the evaluator itself does not read.
    pub(crate) fn define_standard_variables(&mut self) {
        define_variables(self);
    }
}

fn define_variables(s: &mut Session) {
    let keywords: Vec<_> = LAMBDA_LIST_KEYWORDS.split(' ').map(|name| s.symbol_named(name)).collect();
    let keywords = [("LAMBDA-LIST-KEYWORDS", s.lisp.list(keywords)), (COUNTS, Value::Int((1 << 62) - 1))];
    let operations = BOOLE.split(' ').zip((0..).map(Value::Int));
    for (names, value) in CONSTANTS.into_iter().chain(keywords).chain(operations) {
        for name in names.split(' ') {
            let global = s.lisp.globals.entry(s.symbols.intern(name));
            (global.declared, global.value) = (Declared::Constant, value);
        }
    }
    UNSET.split(' ').for_each(|name| s.lisp.define_variable(s.symbols.intern(name), Value::Nil));
    s.lisp.define_variable(s.symbols.intern("*PRINT-GENSYM*"), Value::T);
    let standard = [s.symbol_named(":READTABLE"), Value::Nil];
    let standard = s.lisp.list(standard);
    s.lisp.define_variable(s.symbols.intern(READTABLE), standard);
}
