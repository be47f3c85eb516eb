;;; bst-ppm: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(actr-load "ACT-R:tutorial;lisp;bst-ppm.lisp")
(sgp :seed (801 0))
(bst-ppm-experiment 25)
