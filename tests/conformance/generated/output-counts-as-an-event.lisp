; Each !output! is one more event, whether or not the trace is on.
(clear-all)
(define-model talker
  (sgp :style-warnings nil)
  (chunk-type job step)
  (p speak =goal> step 1 ==> !output! (one) !output! (two) =goal> step 2))
(dolist (traced '(t nil))
  (sgp-fct (list :v traced))
  (goal-focus (step 1))
  (format t "~a events~%" (second (multiple-value-list (run 1)))))
