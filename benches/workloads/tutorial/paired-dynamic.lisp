;;; paired-dynamic: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(actr-load "ACT-R:tutorial;lisp;paired.lisp")
(load-act-r-model "ACT-R:tutorial;unit8;paired-dynamic-model.lisp")
;; The model turns its trace on at every reset.
(add-act-r-command "quiet" (lambda () (sgp :v nil)))
(monitor-act-r-command "reset-step3" "quiet")
(sgp :seed (802 0))
(paired-experiment 8)
