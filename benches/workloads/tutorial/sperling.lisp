;;; sperling: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(load (merge-pathnames "../unpaced.lisp" *load-truename*))
(load-unpaced "ACT-R:tutorial;lisp;sperling.lisp")
;; The model turns its trace on at every reset.
(add-act-r-command "quiet" (lambda () (sgp :v nil)))
(monitor-act-r-command "reset-step3" "quiet")
(sperling-experiment 150)
