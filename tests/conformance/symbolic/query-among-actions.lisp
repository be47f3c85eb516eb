;; A query after the arrow is dropped, and its production is defined all the same.
(define-model m
  (chunk-type task step)
  (p first =goal> step 1 ==> ?retrieval> state free =goal> step 2)
  (p second =goal> step 2 ==> =goal> step 3 ?retrieval> state =unbound nonsense 4)
  (goal-focus (step 1)))
(pp)
(run 1)
