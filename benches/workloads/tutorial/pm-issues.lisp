;;; pm-issues: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(load (merge-pathnames "../unpaced.lisp" *load-truename*))
(load-unpaced "ACT-R:tutorial;lisp;pm-issues.lisp")
;; The model turns its trace on at every reset.
(add-act-r-command "quiet" (lambda () (sgp :v nil)))
(monitor-act-r-command "reset-step3" "quiet")
(dotimes (pass 1000) (pm-issues-task))
(format t "~s~%" (pm-issues-task))
