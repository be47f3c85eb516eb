;;; Two models in a file that runs them itself.

(clear-all)

(dolist (name '(tick tock))
  (define-model-fct name
    '((sgp :trace-detail low)
      (chunk-type tally n)
      (goal-focus (n 0))
      (p count =goal> n =n < n 2 ==> !bind! =m (1+ =n) =goal> n =m))))

(run 1)
(format t "finished at ~a~%" (mp-time))
