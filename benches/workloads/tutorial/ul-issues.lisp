;;; ul-issues: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(actr-load "ACT-R:tutorial;lisp;ul-issues.lisp")
(sgp :v nil)
(run 30000)
(dolist (name '(choose-a choose-b))
  (format t "~a ~,3f~%" name (caar (no-output (spp-fct (list name :u))))))
