;;; paired-learning: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(actr-load "ACT-R:tutorial;lisp;paired.lisp")
(load-act-r-model "ACT-R:tutorial;unit7;paired-learning-model.lisp")
(sgp :seed (701 0))
(paired-experiment 12)
