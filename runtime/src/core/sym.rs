//! The symbols that the core of the runtime refers to. Each module declares its own.

crate::lisp::symbols! {
    T = "T", ISA = "ISA", CHUNK = "CHUNK", NAME = "NAME", NONE = ":NONE", CLEAR = "CLEAR", QUOTE = "QUOTE", CMD = "CMD",
    EQUAL = "=", NOT = "-", LESS = "<", GREATER = ">", AT_MOST = "<=", AT_LEAST = ">=",
    STATE = "STATE", BUFFER = "BUFFER", ERROR = "ERROR", FREE = "FREE", BUSY = "BUSY",
    EMPTY = "EMPTY", FULL = "FULL", FAILURE = "FAILURE", REQUESTED = "REQUESTED", UNREQUESTED = "UNREQUESTED",
    LOW = "LOW", MEDIUM = "MEDIUM", HIGH = "HIGH", MAX = ":MAX", MIN = ":MIN",
    INCLUDE = ":INCLUDE", STATIC = ":STATIC", REMOVE = ":REMOVE", FAILED = ":ERROR",
    BAD_PARAMETER_NAME = ":BAD-PARAMETER-NAME", INVALID_VALUE = ":INVALID-VALUE", NO_DEFAULT = "NO-DEFAULT",
    SEED = ":SEED", V = ":V", CMDT = ":CMDT", ESC = ":ESC", ER = ":ER", OL = ":OL",
    PROCEDURAL = "PROCEDURAL", DECLARATIVE = "DECLARATIVE",
    GOAL = "GOAL", RETRIEVAL = "RETRIEVAL", IMAGINAL = "IMAGINAL", PRODUCTION = "PRODUCTION",
}
