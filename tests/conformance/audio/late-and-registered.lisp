;; A sound may have begun in the past, and a registered articulation time outlives a reset.
(clear-all)
(define-model listener
  (sgp :seed (9 0) :trace-detail high))

(print (register-articulation-time "Hello" 0.8))
(run-full-time 1)
(new-tone-sound 1000 2 0.5)
(new-word-sound "hello" 0.9)
(run 3)
(print-audicon)
(reset)
(print (get-articulation-time "hello"))
(print (test-for-clear-request (define-chunk-spec cmd clear)))
(print (test-for-clear-request (define-chunk-spec clear t cmd clear)))
