;;; pcomp-issues: an experiment from the ACT-R tutorial, with the trace turned off. It needs ACTR_HOME.
(actr-load "ACT-R:tutorial;lisp;pcomp-issues.lisp")
(sgp :seed (702 0))
(pcomp-issues-game 8)
