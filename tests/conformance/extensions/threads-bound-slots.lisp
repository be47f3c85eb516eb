;; Threaded cognition: the search passes over goals that lack a slot which the production binds.
(require-extra "threads")
(define-model juggler
  (sgp :v t :trace-detail low)
  (chunk-type job pot tune)
  (define-chunks (one pot 1) (two tune 2) (three pot 3 tune 4))
  (goal-focus one) (goal-focus two) (goal-focus three)
  (p hum =goal> tune =tune ==> !output! (=tune)))
(run 0.3)
