;;; bst: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(actr-load "ACT-R:tutorial;lisp;bst.lisp")
(sgp :seed (602 0))
(bst-experiment 30)
