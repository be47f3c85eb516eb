;; Uses that are set get their rates afresh, also after the chunk's level has been worked out.
(clear-all)
(require-extra "spacing-effect")
(define-model learner
  (sgp :esc t :eblse t :se-scale 0.2 :se-intercept 0.2 :v nil)
  (add-dm (item isa chunk)))
(run-full-time 30)
(sdp item :activation)
(sdp item :reference-list (20 10 0))
(run-full-time 30)
(sdp item :activation)
