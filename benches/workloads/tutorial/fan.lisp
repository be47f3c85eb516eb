;;; fan: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(actr-load "ACT-R:tutorial;lisp;fan.lisp")
;; The model turns its trace on at every reset, and one pass is too short to time.
(add-act-r-command "quiet" (lambda () (sgp :v nil)))
(monitor-act-r-command "reset-step3" "quiet")
(dotimes (pass 49) (suppress-act-r-output (let ((*standard-output* (make-broadcast-stream))) (fan-experiment))))
(fan-experiment)
