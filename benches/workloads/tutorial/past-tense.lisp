;;; past-tense: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(actr-load "ACT-R:tutorial;lisp;past-tense.lisp")
(sgp :seed (703 0))
(past-tense-trials 3000)
