; A utility hook that raises the threshold does so from the next cycle on.
(clear-all)
(defun tire (production)
  (declare (ignore production))
  (sgp :ut 5)
  2)
(define-model weary
  (sgp :esc t :trace-detail low :utility-hook tire)
  (chunk-type job step)
  (p begin =goal> step 1 ==> =goal> step 2)
  (p finish =goal> step 2 ==> -goal>)
  (goal-focus (step 1)))
(run 1)
