;;; zbrodoff: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(actr-load "ACT-R:tutorial;lisp;zbrodoff.lisp")
(sgp :seed (402 0))
(zbrodoff-compare 4)
