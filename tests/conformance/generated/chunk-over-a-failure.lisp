; A chunk written over a failure leaves the failure standing, so neither `buffer failure` nor its negation matches.
(clear-all)
(define-model stubborn
  (sgp :trace-detail low :style-warnings nil)
  (chunk-type job step)
  (define-chunks (guess step 0))
  (p ask =goal> step 1 ==> =goal> step 2 +retrieval> step 9)
  (p cover =goal> step 2 ?retrieval> state error ==> =goal> step 3 @retrieval> guess)
  (p full =goal> step 3 ?retrieval> buffer full ==> =goal> step 4)
  (p failed =goal> step 3 ?retrieval> buffer failure ==> =goal> step 5)
  (p not-failed =goal> step 3 ?retrieval> - buffer failure ==> =goal> step 6)
  (goal-focus (step 1)))
(run 2)
(buffer-status retrieval)
