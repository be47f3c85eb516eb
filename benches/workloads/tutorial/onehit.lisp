;;; onehit: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(actr-load "ACT-R:tutorial;lisp;onehit.lisp")
(sgp :seed (506 0))
(format t "~{~5,2f~}~%" (first (onehit-learning 20 nil)))
