//! Minds: the ACT-R 7 architecture, its Lisp evaluator and its command table.
