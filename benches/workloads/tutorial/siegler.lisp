;;; siegler: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(actr-load "ACT-R:tutorial;lisp;siegler.lisp")
(sgp :seed (505 0))
(siegler-experiment 300)
